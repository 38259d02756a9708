import { Redactor } from './redactor.ts';

const MAX_FIELDS = 32;
const MAX_RETIRED = 64;
/** A longer value, such as a pasted key, is known by its start. */
const MAX_VALUE_CHARS = 4_096;

interface Field {
  current: string;
  /** The value before the latest deletions, which may have been sent already. */
  beforeDeleting: string;
}

/** What the person has entered in the password, card and one-time-code fields of one browser. In memory only. */
export class EnteredSecrets {
  readonly #fields = new Map<string, Field>();
  readonly #retired = new Set<string>();
  #redactor: Redactor | undefined;

  /** Records a field's new value. An edit replaces the earlier value; one that is cleared or overwritten is kept. */
  enter(field: string, entered: string): void {
    this.#redactor = undefined;
    const value = entered.slice(0, MAX_VALUE_CHARS);
    const { current = '', beforeDeleting = '' } = this.#fields.get(field) ?? {};
    const isEdit = sharedChars(beforeDeleting, value) * 2 >= beforeDeleting.length;
    if (!isEdit) this.#retire(beforeDeleting);
    const isDeletion = sharedChars(current, value) === value.length;
    this.#fields.delete(field);
    this.#fields.set(field, { current: value, beforeDeleting: !isDeletion ? value : isEdit ? beforeDeleting : '' });

    for (const [oldest, values] of this.#fields) {
      if (this.#fields.size <= MAX_FIELDS) break;
      this.#fields.delete(oldest);
      this.#retire(values.beforeDeleting);
      this.#retire(values.current);
    }
  }

  get values(): string[] {
    const inFields = [...this.#fields.values()].flatMap(({ current, beforeDeleting }) => [current, beforeDeleting]);
    return [...new Set([...this.#retired, ...inFields])].filter(Boolean);
  }

  /** The same object until the values change, as a redactor is slow to build. */
  get redactor(): Redactor {
    return (this.#redactor ??= this.#fields.size > 0 ? new Redactor(this.values) : Redactor.withoutSecrets);
  }

  #retire(value: string): void {
    if (!value) return;
    this.#retired.delete(value);
    this.#retired.add(value);
    for (const oldest of this.#retired) if (this.#retired.size > MAX_RETIRED) this.#retired.delete(oldest);
  }
}

/** The length of the common prefix and the common suffix together. */
function sharedChars(one: string, other: string): number {
  const most = Math.min(one.length, other.length);
  let prefix = 0;
  while (prefix < most && one[prefix] === other[prefix]) prefix += 1;
  let suffix = 0;
  while (prefix + suffix < most && one.at(-1 - suffix) === other.at(-1 - suffix)) suffix += 1;
  return prefix + suffix;
}
