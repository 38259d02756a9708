import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import { matchNote, targetOf, withElement, type Located } from '../tab/locate.ts';
import { fieldOf } from './fields.ts';
import { parseModifier } from '../../../../protocol/keys.ts';
import { isMacBrowser } from '../../sidecar/user-agent.ts';
import { clickAction, clickAt, moveTo, type Press } from './mouse.ts';
import { hoverOn, pressOn, actionablePoint } from './actionability.ts';
import { atPoint, noTarget, pointOf, spotAt } from './points.ts';
import { choose } from './select.ts';
import { isTap, tapAt } from './touch.ts';

export async function click(operation: PageOperation, args: PageArgs<'click'>): Promise<ToolOutput> {
  const { selector, button = 'left', count = 1 } = args;
  const isMac = isMacBrowser(operation.tab.browser.traits);
  const press = { button, count, modifiers: (args.modifiers ?? []).map((name) => parseModifier(name, isMac)) };
  const at = pointOf(args);
  if (at) return clickPoint(operation, at, press);
  if (!selector) throw noTarget();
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
    const watch = await Watch.begin(operation, element.world, { subject: { id: element.id } });
    operation.replay.inputs = [{ kind: 'click', ...watch.subject.spot, ...press }];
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

export function hover(operation: PageOperation, args: PageArgs<'hover'>): Promise<ToolOutput> {
  const at = pointOf(args);
  if (at) return hoverPoint(operation, at);
  if (!args.selector) throw noTarget();
  return withElement(operation, args.selector, async (element) => {
    const point = await actionablePoint(operation, element, { stable: true });
    const watch = await Watch.begin(operation, element.world, { subject: { id: element.id } });
    operation.replay.inputs = [{ kind: 'hover', ...watch.subject.spot }];
    await hoverOn(operation, element, point);
    operation.action = { verb: 'hover', target: targetOf(operation, element) };
    return reportEffect(operation, watch, () => matchNote(element));
  });
}

function hoverPoint(operation: PageOperation, at: Point): Promise<ToolOutput> {
  return atPoint(operation, at, async (world, target, subject) => {
    const watch = await Watch.begin(operation, world, { subject });
    operation.replay.inputs = [{ kind: 'hover', ...spotAt(watch.subject, at) }];
    operation.action = { verb: 'hover', target, at };
    await moveTo(operation, at);
    return reportEffect(operation, watch);
  });
}

function clickPoint(operation: PageOperation, point: Point, press: Press): Promise<ToolOutput> {
  return atPoint(operation, point, async (world, target, subject) => {
    const watch = await Watch.begin(operation, world, { subject });
    operation.replay.inputs = [{ kind: 'click', ...spotAt(watch.subject, point), ...press }];
    operation.action = clickAction(press, target, point);
    const mayBeCrossSite = target?.role === 'iframe' && operation.tab.documentSessions.size > 1;
    await (isTap(operation, press, mayBeCrossSite)
      ? tapAt(operation, world, point, press.count)
      : clickAt(operation, point, press));
    return reportEffect(operation, watch);
  });
}
