import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Choices, Option } from '../in-page/options.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, NotActionable, targetOf, withElement } from '../tab/locate.ts';
import { Gone } from '../frames/world.ts';
import { quote, squash } from '../../../../protocol/quote.ts';
import { formatOptions, MAX_LISTED_OPTIONS } from '../text/action-text.ts';
import { fieldOf, focusOn, takesText, type PageField } from './fields.ts';
import { pressNamed, typeText } from './keyboard.ts';
import { PLAIN_CLICK } from './mouse.ts';
import { pressOn, actionablePoint, type Target } from './actionability.ts';

/** How long a list that lacks the option must stay the same before it counts as complete. */
const LIST_TIMEOUT_MS = 1_000;

/** Options may have to be fetched first. */
const EMPTY_LIST_TIMEOUT_MS = 4_000;

/** How long a field gets to open its list when it is clicked, before the option's name is typed into it. */
const TYPE_AFTER_MS = 250;

export function select(operation: PageOperation, { selector, values }: PageArgs<'select'>): Promise<ToolOutput> {
  return withElement(operation, selector, async (element) =>
    choose(operation, await fieldOf(operation, element), values, matchNote(element)),
  );
}

export async function choose(
  operation: PageOperation,
  field: PageField,
  values: string[],
  notes: string[],
): Promise<ToolOutput> {
  const choices = await operation.awaitReply(field.world.call('choicesOf', field.id, false));
  if (choices.native ? !choices.multiple && values.length !== 1 : !values.length)
    throw new PortholeError('INVALID_ARGUMENT', `${labelOf(operation, field)} takes one option. Give one value.`);
  await actionablePoint(operation, field, { enabled: true, focusOnly: true });
  if (choices.native) return chooseNative(operation, field, choices, values, notes);
  const watch = await Watch.begin(operation, field.world);
  const labels = [];
  for (const value of values) labels.push(await chooseFromList(operation, field, value));
  operation.action = { verb: 'select', options: labels, target: targetOf(operation, field) };
  return reportEffect(operation, watch, () => notes);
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

function missing(operation: PageOperation, field: Target, wanted: string, labels: string[]): PortholeError {
  const isNear = (label: string) => Number(label.toLowerCase().includes(wanted.toLowerCase()));
  const listed =
    labels.length > MAX_LISTED_OPTIONS ? labels.toSorted((one, other) => isNear(other) - isNear(one)) : labels;
  const none = `${operation.action ? 'It was clicked, and showed' : 'It has'} none. Take a browser_snapshot.`;
  const rest = labels.length ? `It has ${formatOptions(listed)}. Choose one of those.` : none;
  return new PortholeError(
    'ELEMENT_NOT_FOUND',
    `${labelOf(operation, field)} has no option ${quote(wanted, 100)}. ${rest}`,
  );
}

async function chooseNative(
  operation: PageOperation,
  field: PageField,
  first: Choices,
  values: string[],
  notes: string[],
) {
  const { world, id } = field;
  const giveUpAt = performance.now() + LIST_TIMEOUT_MS;
  let { options } = first;
  // One select is often filled in after a choice in another.
  while (
    !values.every((value) => optionFor(options, value)) &&
    performance.now() < giveUpAt &&
    (await operation.mayRetry())
  )
    ({ options } = await operation.awaitReply(world.call('choicesOf', id, false)));
  const chosen = values.map((value) => {
    const option = optionFor(options, value);
    if (!option)
      throw missing(
        operation,
        field,
        value,
        options.map(({ label }) => label),
      );
    if (option.disabled) throw new NotActionable(`The option ${quote(option.label, 80)} is disabled. Choose another.`);
    return option;
  });
  const watch = await Watch.begin(operation, world);
  operation.action = { verb: 'select', options: chosen.map(({ label }) => label), target: targetOf(operation, field) };
  await operation.awaitReply(
    world.call(
      'chooseNative',
      id,
      chosen.map((option) => option.id),
    ),
  );
  return reportEffect(operation, watch, async () => {
    const after = await operation.unlessNavigating(world.frame, optional(world.call('choicesOf', id, false)));
    const held = after?.options.filter(({ selected }) => selected).map(({ label }) => label);
    if (!held || chosen.every(({ label }) => held.includes(label))) return notes;
    return [...notes, `The page changed the choice: the select holds ${formatOptions(held)}.`];
  });
}

/** Opens a custom drop-down, and clicks the option. Returns the option's label. */
async function chooseFromList(operation: PageOperation, field: PageField, wanted: string): Promise<string> {
  const { world } = field;
  const wasOpened = await open(operation, field);
  const seen = new Set<string>();
  let grewAt = performance.now();
  let mayType = takesText(field) && !field.readOnly;
  let failure: PortholeError | undefined;
  do {
    const { options, multiple } = await operation.awaitReply(world.call('choicesOf', field.id, wasOpened));
    const option = optionFor(options, wanted);
    if (option) {
      failure = multiple && option.selected ? undefined : await clickOption(operation, field, option);
      if (!failure) return option.label;
      continue;
    }
    if (options.some(({ label }) => !seen.has(label))) grewAt = performance.now();
    for (const { label } of options) seen.add(label);
    const last = options.at(-1);
    if (mayType && (last || performance.now() - grewAt > TYPE_AFTER_MS)) {
      mayType = false;
      await focusOn(operation, field, 'all');
      await typeText(operation, world, wanted);
      grewAt = performance.now();
    } else if (last && (await operation.awaitReply(optional(world.call('scrollOptions', last.id)))))
      grewAt = performance.now();
    else if (performance.now() - grewAt > (seen.size ? LIST_TIMEOUT_MS : EMPTY_LIST_TIMEOUT_MS)) break;
  } while (await operation.mayRetry());
  if (wasOpened) await pressNamed(operation, 'Escape');
  throw failure ?? missing(operation, field, wanted, [...seen]);
}

/** Opens the list. Returns false if it was open already. */
async function open(operation: PageOperation, field: PageField): Promise<boolean> {
  if ((await operation.awaitReply(field.world.call('choicesOf', field.id, false))).open) return false;
  const point = await actionablePoint(operation, field, { enabled: true, stable: true, focusOnly: true });
  await operation.awaitReply(field.world.call('noteShownOptions'));
  await pressOn(operation, field, point, PLAIN_CLICK, { verb: 'openList', target: targetOf(operation, field) });
  return true;
}

/** Returns the reason if the option could not be clicked yet. */
async function clickOption(
  operation: PageOperation,
  { world }: PageField,
  { id, label }: Option,
): Promise<PortholeError | undefined> {
  const target = { world, id, head: `option ${quote(label, 80)}` };
  try {
    const point = await actionablePoint(operation, target, { enabled: true, stable: true });
    await pressOn(operation, target, point, PLAIN_CLICK, { verb: 'select', options: [label] });
    return undefined;
  } catch (error) {
    if (error instanceof Gone) return new NotActionable(`The ${target.head} keeps being replaced. Try again.`);
    if (error instanceof NotActionable) return error;
    throw error;
  }
}
