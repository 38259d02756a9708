// The notes that the person writes to agents, from the first mark until an agent has had them. In memory only.
import { PortholeError } from '../../protocol/errors.ts';
import { count } from '../../protocol/quote.ts';
import type { Block } from '../../protocol/result.ts';
import type { NoteEnding, Step } from '../../protocol/steps.ts';
import { MAX_MARKS } from '../../protocol/viewer-limits.ts';
import type { Mark } from '../adapters/page/driver.ts';
import { Listeners } from '../runtime/listeners.ts';
import type { OpenStep, StepLog } from '../runtime/step-log.ts';

const MAX_WAITING_NOTES = 10;
const MAX_LISTED_NOTES = 20;

/** A note that the person is writing. Its text stays in their panel until they send it. */
interface Draft {
  marks: Mark[];
  /** The session whose pick the note answers, or adds to. */
  asker?: string;
  /** Why the last click marked nothing. */
  problem?: string;
}

/** A note that waits for its session's next call. Its words are in its step, where they are masked. */
interface WaitingNote {
  step: Step;
  /** One for each mark that has a picture. */
  pictures: Block[];
}

export class Notes {
  /** Outlasts an interruption, such as an agent's pick, until it is sent or discarded or its browser goes. */
  draft: Draft | undefined;
  readonly #changes = new Listeners();
  readonly watch = this.#changes.watch;
  readonly #waiting = new Map<number, { session: string; step: OpenStep; pictures: Block[] }>();
  #listed: number[] = [];
  /** Settles when every element chosen so far has been described. */
  #marking = Promise.resolve();
  readonly #undescribed: string[] = [];

  constructor(private readonly steps: Pick<StepLog, 'begin' | 'get'>) {}

  /** The steps of the latest notes, oldest first. */
  get latest(): Step[] {
    return [...new Set([...this.#waiting.keys(), ...this.#listed])]
      .sort((a, b) => a - b)
      .flatMap((n) => this.steps.get(n) ?? []);
  }

  /** The refs of the elements that are marked, or are about to be. */
  get markedRefs(): string[] {
    return [...(this.draft?.marks ?? []).map(({ ref }) => ref), ...this.#undescribed];
  }

  open({ asker, mark }: { asker?: string; mark?: Mark }): void {
    const { marks = [] } = this.draft ?? {};
    const isNew = mark && marks.length < MAX_MARKS && !marks.some(({ ref }) => ref === mark.ref);
    this.draft = { asker: asker ?? this.draft?.asker, marks: isNew ? [...marks, mark] : marks };
    this.#changes.emit();
  }

  /** Marks an element, or unmarks one that is marked. Elements are described one at a time, as a picture may scroll. */
  toggle(ref: string, describe: () => Promise<Mark | undefined>): void {
    const { draft } = this;
    if (!draft || this.#undescribed.length >= MAX_MARKS) return;
    this.#undescribed.push(ref);
    this.#marking = this.#marking.then(async () => {
      if (draft.marks.some((mark) => mark.ref === ref)) this.unmark(ref);
      else if (draft.marks.length >= MAX_MARKS) draft.problem = `A note can mark ${count(MAX_MARKS, 'element')}.`;
      else {
        const mark = await describe();
        draft.problem = mark ? undefined : 'That element went before it could be marked.';
        if (mark) draft.marks.push(mark);
      }
      this.#undescribed.shift();
      this.#changes.emit();
    });
  }

  unmark(ref: string): void {
    if (this.draft)
      Object.assign(this.draft, { marks: this.draft.marks.filter((mark) => mark.ref !== ref), problem: undefined });
    this.#changes.emit();
  }

  discard(): void {
    this.draft = undefined;
    this.#changes.emit();
  }

  /** Sends the draft, once its last mark has been described. */
  async send(session: string, text: string, tab: string): Promise<void> {
    const { draft } = this;
    await this.#marking;
    if (!draft || this.draft !== draft) return;
    if (!text.trim() && draft.marks.length === 0)
      throw new PortholeError('INVALID_ARGUMENT', 'The note is empty. Write something, or click an element.');
    if (this.#waiting.size >= MAX_WAITING_NOTES)
      throw new PortholeError(
        'LIMIT_REACHED',
        `${MAX_WAITING_NOTES} notes are still waiting for their agents. Withdraw one first.`,
      );
    const marks = draft.marks.map(({ label, pageUrl, lines, picture }) => ({
      label,
      pageUrl,
      lines,
      hasPicture: Boolean(picture),
    }));
    const by = { kind: 'person', session } as const;
    const step = this.steps.begin({ by, tool: 'note', tab, prompt: text.trim(), result: { kind: 'note', marks } });
    this.#waiting.set(step.n, { session, step, pictures: draft.marks.flatMap(({ picture }) => picture ?? []) });
    this.#listed = [...this.#listed, step.n].slice(-MAX_LISTED_NOTES);
    this.discard();
  }

  /** Oldest first. */
  waitingFor(session: string): WaitingNote[] {
    return [...this.#waiting].flatMap(([n, { pictures, ...note }]) => {
      const step = note.session === session && this.steps.get(n);
      return step ? { step, pictures } : [];
    });
  }

  /** Ends the wait of the note with this step number. Idempotent. */
  settle(n: number, ending: NoteEnding): void {
    const { step } = this.#waiting.get(n) ?? {};
    const { result } = this.steps.get(n) ?? {};
    if (!this.#waiting.delete(n) || result?.kind !== 'note') return;
    step?.end({ status: 'done' }, { result: { ...result, ending } });
    this.#changes.emit();
  }
}
