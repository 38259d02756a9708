import { PortholeError } from '../../../../protocol/errors.ts';
import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Choices, Option } from '../in-page/options.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, Obstacle, withElement } from '../tab/locate.ts';
import { Gone } from '../frames/world.ts';
import { quote, squash } from '../../../../protocol/quote.ts';
import { fieldOf, focusOn, takesText, type PageField } from './fields.ts';
import { pressNamed, typeText } from './keyboard.ts';
import { PLAIN_CLICK } from './mouse.ts';
import { pressOn, reach, type Target } from './actionability.ts';

const MAX_LISTED = 50;

/** How long a list that lacks the option must stay the same before it counts as complete. */
const LIST_PATIENCE_MS = 1_000;

/** Options may have to be fetched first. */
const EMPTY_LIST_PATIENCE_MS = 4_000;

/** How long a field gets to open its list when it is clicked, before the option's name is typed into it. */
const TYPE_AFTER_MS = 250;

export function select(call: PageOperation, { selector, values }: PageArgs<'select'>): Promise<Block[]> {
  return withElement(call, selector, async (element) =>
    choose(call, await fieldOf(call, element), values, matchNote(element)),
  );
}

export async function choose(
  call: PageOperation,
  field: PageField,
  values: string[],
  notes: string[],
): Promise<Block[]> {
  const choices = await call.answer(field.world.call('choicesOf', field.id, false));
  if (choices.native ? !choices.multiple && values.length !== 1 : !values.length)
    throw new PortholeError('INVALID_ARGUMENT', `${labelOf(call, field)} takes one option. Give one value.`);
  await reach(call, field, { enabled: true, focusOnly: true });
  if (choices.native) return chooseNative(call, field, choices, values, notes);
  const watch = await Watch.begin(call, field.world);
  const labels = [];
  for (const value of values) labels.push(await chooseFromList(call, field, value));
  call.done = `Selected ${listOf(labels)} in ${labelOf(call, field)}`;
  return reportEffect(call, watch, () => notes);
}

/** An exact label wins over a value, and both over a label in another case. A part of a label is never enough. */
function optionFor(options: Option[], wanted: string): Option | undefined {
  const label = squash(wanted);
  return (
    options.find((option) => option.label === label) ??
    options.find((option) => option.value === wanted) ??
    options.find((option) => option.label.toLowerCase() === label.toLowerCase())
  );
}

function listOf(labels: string[]): string {
  const more = labels.length > MAX_LISTED ? ` and ${labels.length - MAX_LISTED} more` : '';
  return (
    labels
      .slice(0, MAX_LISTED)
      .map((label) => quote(label, 80))
      .join(', ') + more || 'nothing'
  );
}

function missing(call: PageOperation, field: Target, wanted: string, labels: string[]): PortholeError {
  const isNear = (label: string) => Number(label.toLowerCase().includes(wanted.toLowerCase()));
  const listed = labels.length > MAX_LISTED ? labels.toSorted((one, other) => isNear(other) - isNear(one)) : labels;
  const none = `${call.done ? 'It was clicked, and showed' : 'It has'} none. Take a browser_snapshot.`;
  const rest = labels.length ? `It has ${listOf(listed)}. Choose one of those.` : none;
  return new PortholeError('ELEMENT_NOT_FOUND', `${labelOf(call, field)} has no option ${quote(wanted, 100)}. ${rest}`);
}

async function chooseNative(call: PageOperation, field: PageField, first: Choices, values: string[], notes: string[]) {
  const { world, id } = field;
  const giveUpAt = performance.now() + LIST_PATIENCE_MS;
  let { options } = first;
  // One select is often filled in after a choice in another.
  while (!values.every((value) => optionFor(options, value)) && performance.now() < giveUpAt && (await call.mayRetry()))
    ({ options } = await call.answer(world.call('choicesOf', id, false)));
  const chosen = values.map((value) => {
    const option = optionFor(options, value);
    if (!option)
      throw missing(
        call,
        field,
        value,
        options.map(({ label }) => label),
      );
    if (option.disabled) throw new Obstacle(`The option ${quote(option.label, 80)} is disabled. Choose another.`);
    return option;
  });
  const watch = await Watch.begin(call, world);
  call.done = `Selected ${listOf(chosen.map(({ label }) => label))} in ${labelOf(call, field)}`;
  await call.answer(
    world.call(
      'chooseNative',
      id,
      chosen.map((option) => option.id),
    ),
  );
  return reportEffect(call, watch, async () => {
    const after = await call.unlessLeaving(world.frame, optional(world.call('choicesOf', id, false)));
    const held = after?.options.filter(({ selected }) => selected).map(({ label }) => label);
    if (!held || chosen.every(({ label }) => held.includes(label))) return notes;
    return [...notes, `The page changed the choice: the select holds ${listOf(held)}.`];
  });
}

/** Opens a list that the page draws itself, and clicks the option. Gives its label. */
async function chooseFromList(call: PageOperation, field: PageField, wanted: string): Promise<string> {
  const { world } = field;
  const wasOpened = await open(call, field);
  const seen = new Set<string>();
  let grewAt = performance.now();
  let mayType = takesText(field) && !field.readOnly;
  let obstacle: PortholeError | undefined;
  do {
    const { options, multiple } = await call.answer(world.call('choicesOf', field.id, wasOpened));
    const option = optionFor(options, wanted);
    if (option) {
      obstacle = multiple && option.selected ? undefined : await clickOption(call, field, option);
      if (!obstacle) return option.label;
      continue;
    }
    if (options.some(({ label }) => !seen.has(label))) grewAt = performance.now();
    for (const { label } of options) seen.add(label);
    const last = options.at(-1);
    if (mayType && (last || performance.now() - grewAt > TYPE_AFTER_MS)) {
      mayType = false;
      await focusOn(call, field, 'all');
      await typeText(call, world, wanted);
      grewAt = performance.now();
    } else if (last && (await call.answer(optional(world.call('scrollOptions', last.id))))) grewAt = performance.now();
    else if (performance.now() - grewAt > (seen.size ? LIST_PATIENCE_MS : EMPTY_LIST_PATIENCE_MS)) break;
  } while (await call.mayRetry());
  if (wasOpened) await pressNamed(call, 'Escape');
  throw obstacle ?? missing(call, field, wanted, [...seen]);
}

/** Tells whether it had to. */
async function open(call: PageOperation, field: PageField): Promise<boolean> {
  if ((await call.answer(field.world.call('choicesOf', field.id, false))).open) return false;
  const point = await reach(call, field, { enabled: true, stable: true, focusOnly: true });
  await call.answer(field.world.call('noteShownOptions'));
  await pressOn(call, field, point, PLAIN_CLICK, `Opened ${labelOf(call, field)}`);
  return true;
}

/** Gives what was in the way, if the option could not be clicked yet. */
async function clickOption(
  call: PageOperation,
  { world }: PageField,
  { id, label }: Option,
): Promise<PortholeError | undefined> {
  const target = { world, id, head: `option ${quote(label, 80)}` };
  try {
    const point = await reach(call, target, { enabled: true, stable: true });
    await pressOn(call, target, point, PLAIN_CLICK, `Selected ${quote(label, 80)}`);
    return undefined;
  } catch (error) {
    if (error instanceof Gone) return new Obstacle(`The ${target.head} keeps being replaced. Try again.`);
    if (error instanceof Obstacle) return error;
    throw error;
  }
}
