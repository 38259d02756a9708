// Tells a call's judge where the call will land: before it begins, and again before each press and key.
import { PortholeError } from '../../../../protocol/errors.ts';
import type { PageCall } from '../../../../protocol/tools/page-tools.ts';
import { parsePoint } from '../actions/drag.ts';
import { fieldOf, focused } from '../actions/fields.ts';
import { parseChord } from '../../../../protocol/keys.ts';
import type { TargetCheck, ActionTarget } from '../driver.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation, InputCheck } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { reading, withElement } from '../tab/locate.ts';
import type { PageElement, World } from '../frames/world.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import type { Stroke } from '../in-page/consequences.ts';
import { originOfAddress, originOfFrame } from '../frames/origins.ts';

type Target = PageElement & { head: string };

/** A sandboxed document has no origin of its own. */
async function originOf(call: PageOperation, world: World): Promise<string> {
  const own = await call.answer(world.call('ownOrigin'));
  return own === 'null' ? originOfFrame(world.frame) : own;
}

async function landingOn(call: PageOperation, { world, id, head }: Target, stroke?: Stroke): Promise<ActionTarget> {
  const [origin, also] = await Promise.all([
    originOf(call, world),
    stroke && call.answer(world.call('consequenceOf', id, stroke)),
  ]);
  return { origin, label: oneLine(head), also: also ?? undefined };
}

async function landingOnFocus(call: PageOperation, stroke?: Stroke): Promise<ActionTarget> {
  const { world, field } = await focused(call);
  return field ? landingOn(call, field, stroke) : { origin: await originOf(call, world) };
}

/** Follows a point of the viewport down through every frame that lies under it. */
async function landingAt(call: PageOperation, outer: Point): Promise<ActionTarget> {
  let [world, point] = [await call.world(), outer];
  for (;;) {
    const hit = await call.answer(world.call('describeAt', point));
    if (!hit) return { origin: await originOf(call, world) };
    const frame = await call.answer(frameIn({ world, id: hit.id }));
    if (!frame && !hit.isFrame) return landingOn(call, { world, ...hit }, 'press');
    if (!frame) throw new PortholeError('BLOCKED_BY_POLICY', 'The frame at that place is not known yet. Try again.');
    point = await pointInFrame(call, { world, id: hit.id }, point);
    world = await call.world(frame);
  }
}

/** The page says where a frame's points are shown. Three of them give the way back, for a scaled or turned frame too. */
async function pointInFrame(call: PageOperation, { world, id }: PageElement, { x, y }: Point): Promise<Point> {
  const dot = (across: number, down: number) => ({ x: across, y: down, width: 0, height: 0 });
  const [zero, right, below] = await call.answer(world.call('boxesOutOfFrame', id, [dot(0, 0), dot(1, 0), dot(0, 1)]));
  if (!zero || !right || !below) throw new Error('A frame has no place');
  const [a, b, c, d] = [right.x - zero.x, right.y - zero.y, below.x - zero.x, below.y - zero.y];
  const [across, down, area] = [x - zero.x, y - zero.y, a * d - b * c];
  return { x: (d * across - c * down) / area, y: (a * down - b * across) / area };
}

const strokeOfKey = (key: string | undefined): Stroke | undefined =>
  key === 'Enter' ? 'enter' : key === ' ' ? 'space' : undefined;

function strokeOf({ tool, args }: PageCall): Stroke | undefined {
  if (tool === 'click') return 'press';
  if (tool === 'press_key') return strokeOfKey(parseChord(args.key).key.key);
  return tool === 'type' && /[\r\n]/.test(args.text) ? 'enter' : undefined;
}

/** Gives the call with a ref in place of each selector, so that it can reach no element but the one that was judged. */
export async function judged(call: PageOperation, asked: PageCall, judge: TargetCheck): Promise<PageCall> {
  const request = structuredClone(asked);
  const { tool, args } = request;
  const { main } = call.tab.frames;
  const stroke = strokeOf(request);
  const tell = (landing: ActionTarget) =>
    judge(tool === 'type' && args.submit ? { ...landing, also: 'submit' } : landing);
  const pin = async (selector: string): Promise<string> => {
    const point = tool === 'drag' && parsePoint(selector);
    if (point)
      return reading(call, undefined, () => landingAt(call, point))
        .then(tell)
        .then(() => selector);
    return withElement(call, selector, async (element) => {
      // What is typed at a rich text editor goes into its frame.
      const target = tool === 'fill' || tool === 'type' ? await fieldOf(call, element) : element;
      tell(await landingOn(call, target, stroke));
      return call.tab.browser.refs.show(element);
    });
  };

  if (tool === 'drag') Object.assign(args, { from: await pin(args.from), to: await pin(args.to) });
  else if ('selector' in args && args.selector) args.selector = await pin(args.selector);
  else if (tool === 'back' || tool === 'forward') judge({ origin: await originInHistory(call, tool) });
  // These run on a page that may be stuck, or held by a dialog, so it is not asked.
  else if (tool === 'reload' || tool === 'emulate') judge({ origin: originOfAddress(main.url) });
  else if (tool === 'dialog') judge({ origin: originOfAddress(call.tab.dialogs.open?.url ?? main.url) });
  else {
    const point = tool === 'click' && args.x !== undefined && args.y !== undefined && { x: args.x, y: args.y };
    const landing = await reading(call, undefined, async (world) => {
      if (tool === 'evaluate') return { origin: await originOf(call, world) };
      return point ? landingAt(call, point) : landingOnFocus(call, stroke);
    });
    tell(landing);
  }
  return request;
}

async function originInHistory(call: PageOperation, direction: 'back' | 'forward'): Promise<string> {
  const { currentIndex, entries } = await call.answer(call.tab.session.send('Page.getNavigationHistory'));
  const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
  return originOfAddress(entry?.url ?? call.tab.frames.main.url);
}

/** A page can move the focus, or lay a frame under the pointer, after a call has been judged. */
export function inputCheck(call: PageOperation, judge: TargetCheck): InputCheck {
  let hasSent = false;
  const check = async (find: () => Promise<ActionTarget>) => {
    const landing = await find();
    try {
      judge(landing);
    } catch (error) {
      // To ask now, and then make the call again, would repeat what has been sent.
      if (!hasSent) throw error;
      const what = landing.also ? `${landing.also} on ${landing.origin}` : `reach ${landing.origin}`;
      const problem = `The call was stopped part way, as the rest of it would ${what}, which is not permitted.`;
      throw new PortholeError('BLOCKED_BY_POLICY', `${problem} Look at the page.`, { cause: error });
    }
    hasSent = true;
  };
  return {
    press: (point) => check(() => landingAt(call, point)),
    async keys(events) {
      const pressed = events.findLast(({ type }) => type !== 'keyUp');
      if (pressed) await check(() => landingOnFocus(call, strokeOfKey(pressed.key)));
    },
  };
}
