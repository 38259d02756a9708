// Finds an option in an open drop-down: by typing its name, scrolling a virtualised list, or expanding a tree.
import { PortholeError } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import { replayTargetIn } from '../frames/locators.ts';
import type { Choices, Option } from '../in-page/options.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { actionablePoint, clickAsPart } from './actionability.ts';
import { fieldNow, focusOn, takesText, type PageField } from './fields.ts';
import { pressNamed, typeText } from './keyboard.ts';
import { LIST_TIMEOUT_MS, optionFor } from './option-labels.ts';

/** Options may have to be fetched first. */
const EMPTY_LIST_TIMEOUT_MS = 4_000;

/** How long a field gets to open its list when it is clicked, before the option's name is typed into it. */
const TYPE_AFTER_MS = 250;

/** A list that is still yielding new rows is searched for this long, even past the call's `timeout`. */
const MAX_SEARCH_MS = 15_000;

/** The first collator takes 10 ms to make, which a host need not spend as it starts. */
let collator: Intl.Collator | undefined;
const compare = (one: string, other: string) =>
  (collator ??= new Intl.Collator('en', { numeric: true })).compare(one, other);

/** 1 if the labels ascend, -1 if they descend, and otherwise 0. */
function orderOf(labels: string[]): number {
  const steps = new Set(labels.slice(1).map((label, index) => Math.sign(compare(label, labels[index] ?? ''))));
  return labels.length > 2 && steps.size === 1 ? ([...steps][0] ?? 0) : 0;
}

export class OptionSearch {
  /** The label of every option that has been drawn. */
  readonly seen = new Set<string>();
  isMultiple = false;
  readonly #expanded = new Set<string>();
  readonly #giveUpAt: number;
  #grewAt = performance.now();
  #hasTyped = false;
  #hasScrolled = false;

  constructor(
    private readonly operation: PageOperation,
    private readonly field: PageField,
    private readonly wanted: string,
    private readonly wasOpened: boolean,
  ) {
    this.#giveUpAt = performance.now() + Math.max(operation.remainingMs, MAX_SEARCH_MS);
  }

  /** Returns the option once it is drawn, or undefined if the list has none such. */
  async find(): Promise<Option | undefined> {
    const { field } = this;
    const mayType = takesText(field) && !field.readOnly && !this.#hasTyped;
    const first = mayType ? await this.#waitFor(({ options }) => options.length > 0, TYPE_AFTER_MS) : undefined;
    return (first && (this.#pick(first) ?? (await this.#byTyping(first)))) ?? this.#byScrolling();
  }

  #pick({ options }: Choices): Option | undefined {
    return optionFor(options, this.wanted);
  }

  /** Reads the list, after scrolling it to `top` if that is given. */
  async #read(top?: number): Promise<Choices> {
    const { operation, wasOpened, seen } = this;
    const { world, id } = this.field;
    const choices = await operation.awaitReply(
      top === undefined ? world.call('choicesOf', id, wasOpened) : world.call('choicesAt', id, wasOpened, top),
    );
    if (top !== undefined) this.#hasScrolled = true;
    if (choices.options.some(({ label }) => !seen.has(label))) this.#grewAt = performance.now();
    for (const { label } of choices.options) seen.add(label);
    this.isMultiple ||= choices.multiple;
    return choices;
  }

  /** Polls until `isDone`, or until the list has had no new option for `quietMs`. */
  async #waitFor(isDone: (choices: Choices) => boolean, quietMs?: number): Promise<Choices> {
    this.#grewAt = performance.now();
    for (;;) {
      const choices = await this.#read();
      const limitMs = quietMs ?? (this.seen.size ? LIST_TIMEOUT_MS : EMPTY_LIST_TIMEOUT_MS);
      if (isDone(choices) || performance.now() - this.#grewAt > limitMs || !(await this.operation.mayRetry()))
        return choices;
    }
  }

  async #byTyping(unfiltered: Choices): Promise<Option | undefined> {
    const { operation, field } = this;
    this.#hasTyped = true;
    await focusOn(operation, field, 'all');
    const { locator: target } = await operation.awaitReply(replayTargetIn(field));
    operation.replay.inputs.push({ kind: 'fill', target, value: operation.replay.entered(this.wanted, field) });
    await typeText(operation, field.world, this.wanted);
    const option = this.#pick(await this.#waitFor((choices) => this.#pick(choices) !== undefined));
    // The filter may go by something other than the label. Emptying a field that had a value would clear its choice.
    if (option || field.value || !unfiltered.options.length) return option;
    // In an empty field, Backspace removes the last tag.
    if (!(await fieldNow(operation, field))?.value) return undefined;
    await focusOn(operation, field, 'all');
    operation.replay.inputs.push({ kind: 'fill', target, value: { text: '' } });
    await pressNamed(operation, 'Backspace');
    return undefined;
  }

  async #byScrolling(): Promise<Option | undefined> {
    const hasMore = ({ position, options }: Choices) => Boolean(position ?? this.#collapsedIn(options));
    const isDone = (choices: Choices) => this.#pick(choices) !== undefined || hasMore(choices);
    const first = await this.#waitFor(isDone, this.#hasTyped ? TYPE_AFTER_MS : undefined);
    if (this.#pick(first) || !hasMore(first)) return this.#pick(first);
    const option = (await this.#bisect(first)) ?? (await this.#sweep());
    if (option) await this.#recordScroll(option.id);
    return option;
  }

  /** A test need not search: it scrolls the list straight to where the row was drawn. */
  async #recordScroll(rowId: number): Promise<void> {
    const { operation, field } = this;
    const list =
      this.#hasScrolled && (await operation.awaitReply(optional(field.world.call('listAround', field.id, rowId))));
    this.#hasScrolled = false;
    if (!list) return;
    const { locator: target } = await operation.awaitReply(replayTargetIn({ world: field.world, id: list.id }));
    operation.replay.inputs.push({ kind: 'scroll', target, to: { x: 0, y: list.top } });
  }

  /** A binary search, for as long as the drawn rows are sorted. It finds one of 100,000 rows in a dozen steps. */
  async #bisect(first: Choices): Promise<Option | undefined> {
    let [low, high] = [0, first.position?.max ?? 0];
    for (let choices = first; choices.position && !this.#pick(choices); choices = await this.#read((low + high) / 2)) {
      const labels = choices.options.filter(({ isInView }) => isInView).map(({ label }) => label);
      const order = orderOf(labels);
      const [isBefore, isAfter] = [
        order * compare(this.wanted, labels[0] ?? '') < 0,
        order * compare(this.wanted, labels.at(-1) ?? '') > 0,
      ];
      const span = high - low;
      if (isBefore) high = choices.position.top;
      if (isAfter) low = choices.position.top;
      if ((!isBefore && !isAfter) || high - low < 1 || (choices !== first && high - low > span * 0.75))
        return undefined;
    }
    return this.#pick(await this.#read());
  }

  /** Reads the list from its top to its end, and expands a tree on the way. */
  async #sweep(): Promise<Option | undefined> {
    for (let choices = await this.#read(0); performance.now() < this.#giveUpAt;) {
      const [option, collapsed] = [this.#pick(choices), this.#collapsedIn(choices.options)];
      if (option) return option;
      const { top = 0, max = 0, next = 0 } = choices.position ?? {};
      if (collapsed) choices = await this.#expand(collapsed);
      else if (top < max - 1) choices = await this.#read(next);
      else {
        // More may be fetched once the end is in view.
        const { size } = this.seen;
        choices = await this.#waitFor(() => this.seen.size > size);
        if (this.seen.size === size) return undefined;
      }
    }
    throw new PortholeError(
      'TIMEOUT',
      `${labelOf(this.operation, this.field)} has no option ${quote(this.wanted, 100)} among the ${this.seen.size} that were read, and has more. Pass a longer timeout.`,
    );
  }

  #collapsedIn(options: Option[]): Option | undefined {
    return options.find(({ label, expander }) => expander && !this.#expanded.has(`${expander} ${label}`));
  }

  async #expand({ label, expander = 0 }: Option): Promise<Choices> {
    const { operation } = this;
    const { world } = this.field;
    this.#expanded.add(`${expander} ${label}`);
    const target = { world, id: expander, head: `treeitem ${quote(label, 80)}` };
    const { action = { verb: 'select', options: [] } } = operation;
    await operation.awaitReply(world.call('animationsEnd'));
    await this.#recordScroll(expander);
    const point = await optional(actionablePoint(operation, target, {}));
    if (point) await clickAsPart(operation, target, point, action);
    const { size } = this.seen;
    await this.#waitFor(() => this.seen.size > size, TYPE_AFTER_MS);
    await operation.awaitReply(world.call('animationsEnd'));
    return this.#read();
  }
}
