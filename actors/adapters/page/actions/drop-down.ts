// Chooses from a drop-down that the page draws itself, with clicks, and checks that the choice was taken.
import { PortholeError } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import { checksInTab } from '../frames/locators.ts';
import { Gone } from '../frames/world.ts';
import type { Choices, Option } from '../in-page/options.ts';
import { labelOf, NotActionable, targetOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { formatOptions } from '../text/action-text.ts';
import { actionablePoint, clickAsPart } from './actionability.ts';
import type { PageField } from './fields.ts';
import { pressNamed } from './keyboard.ts';
import { missing } from './option-labels.ts';
import { OptionSearch } from './option-search.ts';

/** The option found by a long search still gets clicked, though the call's `timeout` has passed. */
const MIN_CLICK_TRIES = 3;

/** A multiple select shows its choices as tags, or joined by commas. */
const shows = ({ shown }: Choices, label: string) =>
  shown.some((text) => text === label || `, ${text}, `.includes(`, ${label}, `));

export class DropDown {
  #wasOpened = false;
  readonly #seen = new Set<string>();

  /** `before` is the widget's state when the call began. */
  constructor(
    private readonly operation: PageOperation,
    private readonly field: PageField,
    private readonly before: Choices,
  ) {}

  async choose(values: string[], notes: string[]): Promise<ToolOutput> {
    const { operation, field } = this;
    const watch = await Watch.begin(operation, field.world);
    const labels: string[] = [];
    try {
      for (const value of values) labels.push(await this.#chooseOne(value, labels.length === 0));
    } catch (error) {
      if (this.#wasOpened && (await this.#now())?.open) await pressNamed(operation, 'Escape');
      // A retry would toggle the options that were chosen.
      throw error instanceof NotActionable ? new PortholeError(error.code, error.message) : error;
    }
    operation.action = { verb: 'select', options: labels, target: targetOf(operation, field) };
    // Otherwise a list that is fading out would be reported as shown for a moment.
    await operation.unlessNavigating(field.world.frame, optional(field.world.call('animationsEnd')));
    await watch.settle(operation);
    const chosen = await this.#now();
    const staysOpen = this.#wasOpened && chosen?.staysOpen;
    if (staysOpen) operation.replay.inputs.push({ kind: 'press', key: 'Escape' });
    if (staysOpen) await pressNamed(operation, 'Escape').then(() => watch.settle(operation));
    const after = staysOpen ? await this.#now() : chosen;
    const remarks = chosen && after ? this.#check(labels, chosen, after, watch.requests.length > 0) : [];
    if (after) await this.#recordChoice(labels);
    return reportEffect(operation, watch, () => [...notes, ...remarks], { hasSettled: true });
  }

  async #recordChoice(labels: string[]): Promise<void> {
    const { world, id } = this.field;
    const asked = Promise.all(labels.map((label) => optional(world.call('checksOfChoice', id, label))));
    const checks = await this.operation.unlessNavigating(
      world.frame,
      asked.then((all) => checksInTab(world.frame, all.flat())),
    );
    this.operation.replay.checks.push(...(checks ?? []));
  }

  /** Returns undefined if the widget has gone, as after a navigation. */
  #now(): Promise<Choices | undefined> {
    const { world, id } = this.field;
    return this.operation.unlessNavigating(world.frame, optional(world.call('choicesOf', id, this.#wasOpened)));
  }

  /** Returns the option's label. */
  async #chooseOne(wanted: string, isFirst: boolean): Promise<string> {
    const { operation, field } = this;
    if (!isFirst) await operation.awaitReply(field.world.call('animationsEnd'));
    const start = isFirst ? this.before : await this.#now();
    if (!start?.open) await this.#open();
    const search = new OptionSearch(operation, field, wanted, this.#wasOpened);
    for (let tries = 1; ; tries += 1) {
      const option = await search.find();
      // Some lists leave out the options that have been chosen.
      if (!option && search.isMultiple && shows(start ?? this.before, wanted)) return wanted;
      if (!option) throw missing(operation, field, wanted, [...search.seen]);
      for (const label of search.seen) this.#seen.add(label);
      // A click would deselect it. `aria-selected` alone is not enough: many lists use it for the highlighted row.
      const isChosen = option.selected && (option.isInMultiple || shows(start ?? this.before, option.label));
      if (isChosen && (option.isInMultiple || !field.value)) return option.label;
      if (option.disabled)
        throw new NotActionable(`The option ${quote(option.label, 80)} is disabled. Choose another.`);
      const failure = await this.#click(option);
      if (!failure) return option.label;
      if (!(await operation.mayRetry()) && tries >= MIN_CLICK_TRIES) throw failure;
    }
  }

  async #open(): Promise<void> {
    const { operation, field } = this;
    const { world } = field;
    for (;;) {
      try {
        await actionablePoint(operation, field, { enabled: true, stable: true, focusOnly: true });
        const opener = { ...field, id: await operation.awaitReply(world.call('beginOpening', field.id)) };
        const point = await actionablePoint(operation, opener, { focusOnly: true });
        await clickAsPart(operation, opener, point, { verb: 'openList', target: targetOf(operation, field) });
        this.#wasOpened = true;
        return;
      } catch (error) {
        if (!(error instanceof NotActionable && (await operation.mayRetry()))) throw error;
      }
    }
  }

  /** Returns the reason if the option could not be clicked yet. */
  async #click({ id, label }: Option): Promise<PortholeError | undefined> {
    const { operation } = this;
    const { world } = this.field;
    const target = { world, id, head: `option ${quote(label, 80)}` };
    const replaced = new NotActionable(`The ${target.head} keeps being replaced. Try again.`);
    try {
      const point = await actionablePoint(operation, target, { enabled: true, stable: true });
      // Scrolling the row into view may make a virtualised list reuse it for another option.
      if ((await operation.awaitReply(world.call('labelOfOption', id))) !== label) return replaced;
      await clickAsPart(operation, target, point, { verb: 'select', options: [label] });
      return undefined;
    } catch (error) {
      if (error instanceof Gone) return replaced;
      if (error instanceof NotActionable) return error;
      throw error;
    }
  }

  /** Throws if the widget plainly refused the choice, and returns notes on what else the agent would not expect. */
  #check(labels: string[], chosen: Choices, after: Choices, hasRequests: boolean): string[] {
    const optionOf = (label: string) => chosen.options.find((option) => option.label === label);
    const hasChanged = after.shown.join() !== this.before.shown.join();
    const isTaken = (label: string) => shows(after, label) || optionOf(label)?.selected;
    const showsOther = [...this.#seen].some((label) => !labels.includes(label) && shows(after, label));
    const doubtful = labels.filter((label) => !isTaken(label) && (!hasChanged || (showsOther && !chosen.multiple)));
    const text = after.shown.length ? `shows ${formatOptions(after.shown)}` : 'shows no choice';
    const isRefused = doubtful.some((label) => (!hasChanged && showsOther) || optionOf(label)?.isUnselected);
    if (isRefused && !hasRequests)
      throw new PortholeError(
        'ELEMENT_NOT_ACTIONABLE',
        `${formatOptions(doubtful)} was clicked, but ${labelOf(this.operation, this.field)} did not take it, and ${text}. See why with browser_snapshot.`,
      );
    // A menu's button keeps its own name, whatever is chosen.
    const shouldShow =
      isRefused || showsOther || chosen.staysOpen || (this.field.head.startsWith('combobox') && after.shown.length);
    const others = chosen.options.filter(({ label, selected }) => selected && !labels.includes(label));
    return [
      ...(doubtful.length && shouldShow ? [`The choice is not confirmed: the control ${text}.`] : []),
      ...(chosen.multiple && others.length
        ? [`Also selected: ${formatOptions(others.map(({ label }) => label))}.`]
        : []),
      ...(this.#wasOpened && after.staysOpen ? ['The list is still open.'] : []),
    ];
  }
}
