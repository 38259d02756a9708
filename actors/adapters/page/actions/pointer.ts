import { PortholeError } from '../../../../protocol/errors.ts';
import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, reading, withElement, type Located } from '../tab/locate.ts';
import { fieldOf } from './fields.ts';
import { parseModifier } from '../../../../protocol/keys.ts';
import { clickAt, type Press } from './mouse.ts';
import { hoverOn, pressOn, reach } from './actionability.ts';
import { choose } from './select.ts';

const VERBS = ['Clicked', 'Double-clicked', 'Triple-clicked'];

export async function click(call: PageOperation, args: PageArgs<'click'>): Promise<Block[]> {
  const { selector, x, y, button = 'left', count = 1 } = args;
  const press = { button, count, modifiers: (args.modifiers ?? []).map(parseModifier) };
  const verb =
    button === 'left' ? (VERBS[count - 1] ?? 'Clicked') : `${button === 'right' ? 'Right' : 'Middle'}-clicked`;
  if (!selector && x !== undefined && y !== undefined) return clickPoint(call, { x, y }, press, verb);
  if (!selector || x !== undefined || y !== undefined)
    throw new PortholeError('INVALID_ARGUMENT', 'Give either selector, or both x and y.');
  return withElement(call, selector, async (element) => {
    const listed =
      element.head.startsWith('option') && (await call.answer(element.world.call('dropDownOf', element.id)));
    if (listed)
      return choose(call, await fieldOf(call, { ...element, id: listed.id }), [listed.label], matchNote(element));
    const point = await reach(call, element, { enabled: true, stable: true });
    const watch = await Watch.begin(call, element.world);
    await pressOn(call, element, point, press, `${verb} ${labelOf(call, element)}`);
    return reportEffect(call, watch, async () => [...matchNote(element), ...(await pickerNote(call, element))]);
  });
}

/** The browser draws a select's list outside the page, where no snapshot or click reaches. */
async function pickerNote(call: PageOperation, element: Located): Promise<string[]> {
  if (!element.head.startsWith('combobox')) return [];
  const choices = await call.unlessLeaving(
    element.world.frame,
    optional(element.world.call('choicesOf', element.id, false)),
  );
  return choices?.native ? ['To choose one of its options, use browser_select.'] : [];
}

export function hover(call: PageOperation, { selector }: PageArgs<'hover'>): Promise<Block[]> {
  return withElement(call, selector, async (element) => {
    const point = await reach(call, element, { stable: true });
    const watch = await Watch.begin(call, element.world);
    await hoverOn(call, element, point);
    call.done = `Hovered over ${labelOf(call, element)}`;
    return reportEffect(call, watch, () => matchNote(element));
  });
}

export async function checkInViewport(call: PageOperation, { x, y }: Point): Promise<void> {
  // A phone shrinks a page that was not made for it, so its viewport can be wider than its screen.
  const { width, height } = await reading(
    call,
    undefined,
    async (world) => (await call.answer(world.call('pageMetrics'))).viewport,
  );
  if (x >= 0 && y >= 0 && x < width && y < height) return;
  const advice = 'Scroll first, and give a point as a screenshot of the viewport shows it.';
  throw new PortholeError('INVALID_ARGUMENT', `${x},${y} lies outside the ${width}x${height} viewport. ${advice}`);
}

async function clickPoint(call: PageOperation, point: Point, press: Press, verb: string): Promise<Block[]> {
  await checkInViewport(call, point);
  return reading(call, undefined, async (world) => {
    const hit = await call.answer(world.call('describeAt', point));
    const watch = await Watch.begin(call, world);
    call.done = `${verb} at ${point.x},${point.y}${hit ? `, on ${labelOf(call, { world, ...hit })}` : ''}`;
    await clickAt(call, point, press);
    return reportEffect(call, watch);
  });
}
