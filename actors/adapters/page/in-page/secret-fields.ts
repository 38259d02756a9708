// Remembers which fields of a document are or were secret, and reports what is entered in them. This module is also a
// bundle of its own, which runs before the page's scripts: its listeners come first, so the page cannot stop them.
import { boxesWith, looksSecret } from './secret-kinds.ts';
import { MIN_RECOGNISED_CHARS, SECRET_BINDING, ungrouped, type SecretReport } from './secret-report.ts';
import { attributeOf, descendantsOf, focusedElement, matches, noteClosedRoot } from './tree.ts';

const FIELDS = 'input, textarea, select';
const NO_TEXT = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;
const MAX_REMEMBERED = 64;
const MAX_INSPECTED = 200;
const MAX_VALUE_CHARS = 4_096;

const TYPE_CHANGES = { subtree: true, attributeFilter: ['type'], attributeOldValue: true };

const textIn = (field: Element) => ('value' in field ? String(field.value) : '');

/** A code that is split over boxes counts as one field, for which the first box stands. */
const partsOf = (field: Element): Element[] => boxesWith(field) ?? [field];
const firstPartOf = (field: Element) => partsOf(field)[0] ?? field;
const wholeValueOf = (field: Element) => partsOf(field).map(textIn).join('');

const bare = (text: string) => text.replace(/[\s/-]/g, '');

/** What the field will hold if the page lets this text in. */
function valueAfter(field: Element, text: string): string {
  const boxes = boxesWith(field);
  if (boxes) return text.length > 1 ? text : boxes.map((box) => (box === field ? text : box.value)).join('');
  const value = textIn(field);
  const input = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field : undefined;
  return (
    value.slice(0, input?.selectionStart ?? value.length) + text + value.slice(input?.selectionEnd ?? value.length)
  );
}

function send(report: SecretReport): void {
  const binding: unknown = Reflect.get(globalThis, SECRET_BINDING);
  const json = JSON.stringify({ ...report, value: report.value.slice(0, MAX_VALUE_CHARS) });
  if (typeof binding === 'function') Reflect.apply(binding, undefined, [json]);
}

class SecretFields {
  /** An input event has fired, so a reload could lose a draft. */
  wasEdited = false;
  readonly #everSecret = new WeakSet<Element>();
  /** The latest secret fields, kept after their removal to recognise what replaces them. */
  readonly #recent: Element[] = [];
  readonly #passwords = new WeakSet<Element>();
  readonly #agentValues = new WeakMap<Element, string>();
  readonly #names = new WeakMap<Element, string>();
  /** The secret field that gets the keys, and its value when it was focused or last reported. */
  #active: { field: Element; value: string } | undefined;
  readonly #typeChanges = new MutationObserver((records) => this.#noteTypeChanges(records));
  /** `document.open()` removes every listener, those of isolated worlds too. */
  readonly #rewrites = new MutationObserver(() => this.watch());

  isSecret(element: Element): boolean {
    if (!matches(element, FIELDS) || (element instanceof HTMLInputElement && NO_TEXT.test(element.type))) return false;
    this.#noteTypeChanges(this.#typeChanges.takeRecords());
    if (this.#everSecret.has(element)) return true;
    const replaced = this.#recent.find((former) => replaces(element, former));
    if (!replaced && !looksSecret(element)) return false;
    this.#remember(
      element,
      matches(element, '[type=password], [autocomplete$="-password"]') || this.#isPassword(replaced),
    );
    return true;
  }

  /** A card number or a code that the agent typed itself is not hidden from it. */
  isMasked(element: Element): boolean {
    return this.isSecret(element) && (this.#isPassword(element) || !this.holdsAgentText(element));
  }

  noteAgentText(field: Element, text: string): void {
    this.#agentValues.set(firstPartOf(field), text);
  }

  holdsAgentText(field: Element): boolean {
    const typed = this.#agentValues.get(firstPartOf(field));
    return typed !== undefined && bare(typed) === bare(wholeValueOf(field));
  }

  /** The values of this document's secret fields, other than an agent's own. */
  get values(): string[] {
    return this.#recent.filter((field) => !this.holdsAgentText(field)).map(wholeValueOf);
  }

  noteClosedRoot(root: Node): void {
    noteClosedRoot(root);
    this.#typeChanges.observe(root, TYPE_CHANGES);
  }

  /** Reports a change that the page made itself, in answer to a key. */
  reportChange(): void {
    const active = this.#active;
    if (active && wholeValueOf(active.field) !== active.value) this.#report(active.field, wholeValueOf(active.field));
  }

  /** Reports text before the page sees it, since the page may take it, send it and clear the field in one go. */
  reportComing(text: string): void {
    const field = this.#activate();
    if (field && !matches(field, 'select, [readonly]')) this.#report(field, valueAfter(field, text));
  }

  /** Reports what the secret fields hold now, and from then on each change. A password manager fills them with no key. */
  reportHeld(): void {
    for (const type of ['input', 'change']) addEventListener(type, this.#handleFill, { capture: true, passive: true });
    for (const element of descendantsOf(document)) this.#reportIfHeld(element);
  }

  readonly #handleFill = (event: Event): void => {
    const [target] = event.composedPath();
    if (target instanceof Element) this.#reportIfHeld(target);
  };

  #reportIfHeld(field: Element): void {
    // A list of expiry years holds one before anybody has chosen it.
    if (!this.isSecret(field) || matches(field, 'select, [type=hidden]')) return;
    const value = wholeValueOf(field);
    const typed = this.#agentValues.get(firstPartOf(field));
    const isAgents = typed !== undefined && bare(typed).startsWith(bare(value));
    if (!isAgents) send({ kind: 'held', field: this.#nameOf(field), value });
  }

  #report(field: Element, value: string): void {
    this.#active = { field, value };
    send({ kind: 'entered', field: this.#nameOf(field), value });
  }

  #nameOf(field: Element): string {
    const first = firstPartOf(field);
    const name = this.#names.get(first) ?? crypto.getRandomValues(new Uint32Array(2)).join('-');
    this.#names.set(first, name);
    return name;
  }

  /** Returns the focused field, if it is secret. */
  #activate(): Element | undefined {
    const field = focusedElement();
    if (field && field === this.#active?.field) return field;
    this.reportChange();
    this.#active = field && this.isSecret(field) ? { field, value: wholeValueOf(field) } : undefined;
    return this.#active?.field;
  }

  /** Idempotent. A pop-up or a frame keeps its first, blank document's window for the next, if that has the same origin. */
  readonly watch = (): void => {
    this.#typeChanges.observe(document, TYPE_CHANGES);
    this.#rewrites.observe(document, { childList: true });
    addEventListener('readystatechange', this.watch, true);
    for (const type of ['pointerdown', 'keydown', 'input', 'copy', 'cut'])
      addEventListener(type, this.#handle, { capture: true, passive: true });
  };

  readonly #handle = (event: Event): void => {
    if (event.type === 'input') this.wasEdited = true;
    if (!event.isTrusted) return;
    if (event.type === 'pointerdown') return this.#inspectBefore(event);
    const field = this.#activate();
    if (event instanceof KeyboardEvent) {
      const isCharacter = /^.$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
      if (event.key === 'Enter' || event.key === ' ') this.#inspectBefore(event);
      return isCharacter ? this.reportComing(event.key) : this.reportChange();
    }
    if (!field) return;
    if (event.type === 'input') return this.#report(field, wholeValueOf(field));
    const value = matches(field, '[type=password]') ? '' : getSelection()?.toString();
    if (value && !this.holdsAgentText(field)) send({ kind: 'copied', value });
  };

  /** A press may be on a Show button, which restyles or replaces a field that nothing has looked at yet. */
  #inspectBefore(event: Event): void {
    const outermostRoot = event.composedPath().findLast((step) => step instanceof ShadowRoot);
    const inputs = [
      ...(outermostRoot ? descendantsOf(outermostRoot) : []).filter((each) => each instanceof HTMLInputElement),
      ...document.querySelectorAll('input'),
    ];
    const telling = inputs.filter(({ value, type }) => type === 'password' || (value && !NO_TEXT.test(type)));
    for (const input of telling.slice(0, MAX_INSPECTED)) this.isSecret(input);
  }

  #noteTypeChanges(records: MutationRecord[]): void {
    for (const { target, oldValue } of records)
      if (target instanceof HTMLInputElement && [oldValue?.toLowerCase(), target.type].includes('password'))
        this.#remember(target, true);
  }

  #isPassword(field: Element | undefined): boolean {
    return field !== undefined && this.#passwords.has(field);
  }

  #remember(field: Element, isPassword: boolean): void {
    if (isPassword) this.#passwords.add(field);
    if (this.#everSecret.has(field)) return;
    this.#everSecret.add(field);
    if (this.#recent.push(field) > MAX_REMEMBERED) this.#recent.shift();
  }
}

/** Whether a field has taken the place of a secret one that the page has removed or hidden. */
function replaces(field: Element, former: Element): boolean {
  const shares = (name: string) =>
    Boolean(attributeOf(field, name)) && attributeOf(field, name) === attributeOf(former, name);
  if (!former.isConnected && (shares('id') || shares('name'))) return true;
  const value = ungrouped(textIn(former));
  return value.length >= MIN_RECOGNISED_CHARS && value === ungrouped(textIn(field)) && !former.checkVisibility();
}

// Both bundles run in the same isolated world, and share one instance.
const KEY = Symbol.for('secretFields');
const shared: typeof globalThis & { [KEY]?: SecretFields } = globalThis;

export const secretFields = (shared[KEY] ??= new SecretFields());
secretFields.watch();
