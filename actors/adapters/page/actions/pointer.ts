import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import { matchNote, reading, targetOf, withElement, type Located } from '../tab/locate.ts';
import { fieldOf } from './fields.ts';
import { parseModifier } from '../../../../protocol/keys.ts';
import { clickAction, clickAt, type Press } from './mouse.ts';
import { hoverOn, pressOn, actionablePoint } from './actionability.ts';
import { choose } from './select.ts';

export async function click(operation: PageOperation, args: PageArgs<'click'>): Promise<ToolOutput> {
  const { selector, x, y, button = 'left', count = 1 } = args;
  const press = { button, count, modifiers: (args.modifiers ?? []).map(parseModifier) };
  if (!selector && x !== undefined && y !== undefined) return clickPoint(operation, { x, y }, press);
  if (!selector || x !== undefined || y !== undefined)
    throw new PortholeError('INVALID_ARGUMENT', 'Give either selector, or both x and y.');
  return withElement(operation, selector, async (element) => {
    const listed =
      element.head.startsWith('option') && (await operation.awaitReply(element.world.call('dropDownOf', element.id)));
    if (listed)
      return choose(
        operation,
        await fieldOf(operation, { ...element, id: listed.id }),
        [listed.label],
        matchNote(element),
      );
    const point = await actionablePoint(operation, element, { enabled: true, stable: true });
    const watch = await Watch.begin(operation, element.world);
    await pressOn(operation, element, point, press, clickAction(press, targetOf(operation, element)));
    return reportEffect(operation, watch, async () => [
      ...matchNote(element),
      ...(await pickerNote(operation, element)),
    ]);
  });
}

/** The browser draws a select's list outside the page, where no snapshot or click reaches. */
async function pickerNote(operation: PageOperation, element: Located): Promise<string[]> {
  if (!element.head.startsWith('combobox')) return [];
  const choices = await operation.unlessNavigating(
    element.world.frame,
    optional(element.world.call('choicesOf', element.id, false)),
  );
  return choices?.native ? ['To choose one of its options, use browser_select.'] : [];
}

export function hover(operation: PageOperation, { selector }: PageArgs<'hover'>): Promise<ToolOutput> {
  return withElement(operation, selector, async (element) => {
    const point = await actionablePoint(operation, element, { stable: true });
    const watch = await Watch.begin(operation, element.world);
    await hoverOn(operation, element, point);
    operation.action = { verb: 'hover', target: targetOf(operation, element) };
    return reportEffect(operation, watch, () => matchNote(element));
  });
}

export async function checkInViewport(operation: PageOperation, { x, y }: Point): Promise<void> {
  // A phone shrinks a page that was not made for it, so its viewport can be wider than its screen.
  const { width, height } = await reading(
    operation,
    undefined,
    async (world) => (await operation.awaitReply(world.call('pageMetrics'))).viewport,
  );
  if (x >= 0 && y >= 0 && x < width && y < height) return;
  const advice = 'Scroll first, and give a point as a screenshot of the viewport shows it.';
  throw new PortholeError('INVALID_ARGUMENT', `${x},${y} lies outside the ${width}x${height} viewport. ${advice}`);
}

async function clickPoint(operation: PageOperation, point: Point, press: Press): Promise<ToolOutput> {
  await checkInViewport(operation, point);
  return reading(operation, undefined, async (world) => {
    const hit = await operation.awaitReply(world.call('describeAt', point));
    const watch = await Watch.begin(operation, world);
    operation.action = clickAction(press, hit ? targetOf(operation, { world, ...hit }) : undefined, point);
    await clickAt(operation, point, press);
    return reportEffect(operation, watch);
  });
}
