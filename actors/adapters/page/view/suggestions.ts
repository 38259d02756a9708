import type { Question } from '../../../../protocol/panel-state.ts';
import type { InputOf, PageInput } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { PageElement } from '../frames/world.ts';
import type { Tab } from '../tab/tab.ts';
import { areaOf, focusedElement } from './hit-test.ts';
import type { Questions } from './questions.ts';
import type { Screencast } from './screencast.ts';

/** The list follows typing after this delay, so that looking for it never competes with a key's frame. */
const TYPING_DELAY_MS = 40;
const LOOK_TIMEOUT_MS = 1_000;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const EDITS = /^(.|Backspace|Delete)$/u;

interface Shown {
  question: Extract<Question, { kind: 'suggestions' }>;
  field: PageElement;
  /** The field's value for each suggestion. */
  results: string[];
}

const isPlainPress = (input: PageInput): input is InputOf<'key'> =>
  input.type === 'key' && input.action === 'down' && (input.modifiers & ~1) === 0;

/** The pop-up of a field's `datalist`. The focus stays in the field, so the keys that steer the list are taken here. */
export class Suggestions {
  #shown: Shown | undefined;
  /** Changes with each input, so that a slow look cannot reopen a list that has been closed since. */
  #generation = 0;
  #typing: NodeJS.Timeout | undefined;
  /** The look that an arrow key began, which Enter waits for. */
  #opening: Promise<unknown> | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly screencast: Screencast,
    private readonly questions: Pick<Questions, 'nextId'>,
    private readonly changed: () => void,
  ) {
    tab.session.on('Page.frameNavigated', ({ frame }) => frame.parentId ?? this.#close());
  }

  get current(): Question | undefined {
    return this.#shown?.question;
  }

  /** Whether `take` needs to be asked. In a field without a list, that is only Enter just after an arrow. */
  mayTake(input: PageInput): input is InputOf<'key'> {
    if (!isPlainPress(input)) return false;
    const { key } = input;
    return this.#shown
      ? key in STEPS || /^(Enter|Escape|Tab)$/.test(key)
      : key === 'Enter' && this.#opening !== undefined;
  }

  /** Returns whether the list has used the key, so that the page must not get it. */
  async take({ key }: InputOf<'key'>): Promise<boolean> {
    await this.#opening;
    const question = this.#shown?.question;
    if (!question) return false;
    const { active, suggestions, id } = question;
    const step = STEPS[key];
    if (step) {
      question.active = (Math.max(active, step > 0 ? -1 : 0) + step + suggestions.length) % suggestions.length;
      this.changed();
      return true;
    }
    const chosen = key === 'Escape' ? undefined : suggestions[active];
    await this.answer(id, chosen?.value);
    return key === 'Escape' || (key === 'Enter' && chosen !== undefined);
  }

  /** Opens, updates or closes the list for input that was sent to the page, once that is `handled`. */
  follow(input: PageInput, handled: Promise<unknown>): void {
    if (input.type === 'mouse' ? input.action === 'move' : input.type === 'key' && input.action === 'up') return;
    if (input.type === 'key' && /^(Shift|Control|Alt|Meta|ArrowLeft|ArrowRight|Home|End)$/.test(input.key)) return;
    const isEdit = input.type === 'key' ? EDITS.test(input.key) : input.type !== 'mouse' && input.type !== 'wheel';
    if (!isEdit) this.#close();
    if (this.#shown) this.#shown.question.active = -1;
    clearTimeout(this.#typing);
    const generation = (this.#generation += 1);
    const look = (active: number) =>
      tryWithin(
        LOOK_TIMEOUT_MS,
        handled.then(() => this.#look(generation, active)),
      );
    if (isEdit) this.#typing = setTimeout(() => void look(-1), TYPING_DELAY_MS).unref();
    else if (input.type === 'mouse' && input.action === 'up' && input.button === 'left') void look(-1);
    else if (isPlainPress(input) && input.key in STEPS) {
      const opening = (this.#opening = look(0).then(() => {
        if (this.#opening === opening) this.#opening = undefined;
      }));
    }
  }

  /** Closes the list, and fills the field if `value` is one of its suggestions. */
  async answer(question: number, value: string | undefined): Promise<void> {
    const shown = this.#shown;
    if (shown?.question.id !== question) return;
    this.#close();
    const result = shown.results[shown.question.suggestions.findIndex((each) => each.value === value)];
    const { world, id } = shown.field;
    if (result !== undefined) await tryWithin(LOOK_TIMEOUT_MS, world.call('setControl', id, result));
  }

  #close(): void {
    this.#generation += 1;
    if (!this.#shown) return;
    this.#shown = undefined;
    this.changed();
  }

  async #look(generation: number, active: number): Promise<void> {
    const field = generation === this.#generation ? await focusedElement(this.tab.frames.main) : undefined;
    const found = await field?.world.call('suggestionsFor', field.id);
    const area = field && found && (await areaOf(field, this.screencast.pageScale));
    if (generation !== this.#generation) return;
    if (!field || !found || !area) return this.#close();
    const suggestions = found.map(({ value, label }) => ({ value, label }));
    const id = this.#shown?.question.id ?? this.questions.nextId();
    const question = { kind: 'suggestions', id, area, suggestions, active } as const;
    this.#shown = found.length ? { question, field, results: found.map(({ result }) => result) } : undefined;
    this.changed();
    void optional(this.#followChanges(field, generation));
  }

  /** Many pages fill the list from a request, some time after the key. */
  async #followChanges({ world, id }: PageElement, generation: number): Promise<void> {
    if (!(await world.call('suggestionsChange', id)) || generation !== this.#generation) return;
    if (await world.call('hasFocus', id)) await this.#look(generation, -1);
    else if (generation === this.#generation) this.#close();
  }
}
