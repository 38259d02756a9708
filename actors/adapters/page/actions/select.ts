import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Choices } from '../in-page/options.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, NotActionable, targetOf, withElement } from '../tab/locate.ts';
import { quote } from '../../../../protocol/quote.ts';
import { formatOptions } from '../text/action-text.ts';
import { actionablePoint } from './actionability.ts';
import { DropDown } from './drop-down.ts';
import { fieldOf, type PageField } from './fields.ts';
import { LIST_TIMEOUT_MS, missing, optionFor } from './option-labels.ts';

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
  return new DropDown(operation, field, choices).choose(values, notes);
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
  const watch = await Watch.begin(operation, world, { subject: { id, isFilled: true } });
  const [target, labels] = [watch.subject.locator, chosen.map(({ label }) => label)];
  const isDatalist = field.kind !== 'choice';
  operation.replay.inputs = [
    isDatalist
      ? { kind: 'fill', target, value: operation.replay.entered(chosen[0]?.value ?? '', field) }
      : { kind: 'select', target, labels: labels.map((label) => operation.replay.entered(label, field)) },
  ];
  operation.action = { verb: 'select', options: labels, target: targetOf(operation, field) };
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
