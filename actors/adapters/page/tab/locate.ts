import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { ElementTarget } from '../../../../protocol/steps.ts';
import { optional } from '../cdp/session.ts';
import { formatTarget } from '../text/action-text.ts';
import type { Field } from '../in-page/fields.ts';
import type { PageOperation } from './operation.ts';
import { describeNearest, describeTwins, quoteSelector } from './search-text.ts';
import { findRef, invalidSelector, search } from './search.ts';
import { parseSelector, type SelectorPart } from '../selectors/parse.ts';
import { frameIn, type Frame } from '../frames/frames.ts';
import { learnListenersOnce } from '../frames/listeners.ts';
import { parseRef } from '../frames/refs.ts';
import { Gone, type PageElement, type World } from '../frames/world.ts';

/** Steps into the frame or shadow root of what is on its left. */
export const INTO = ' >>> ';

/** A read describes the page as it is, so it waits only briefly for its element. */
const READ_TIMEOUT_MS = 1_000;

export interface Located extends PageElement {
  /** The element's role and name, as in a snapshot. */
  head: string;
  visible: boolean;
  matches: number;
  field?: Field;
}

/** A retryable failure of an actionability check. It becomes the call's error if it persists until the timeout. */
export class NotActionable extends PortholeError {
  constructor(message: string) {
    super('ELEMENT_NOT_ACTIONABLE', message);
  }
}

/** Assigns the element a ref, if it has none yet. `head` is the role, followed by the name as a JSON string. */
export function targetOf({ tab }: PageOperation, element: PageElement & { head: string }): ElementTarget {
  const { head } = element;
  const ref = tab.browser.refs.show(element);
  const nameAt = head.indexOf(' "');
  return nameAt < 0
    ? { role: head, ref }
    : { role: head.slice(0, nameAt), name: String(JSON.parse(head.slice(nameAt))), ref };
}

export const labelOf = (operation: PageOperation, element: PageElement & { head: string }): string =>
  formatTarget(targetOf(operation, element));

export const matchNote = ({ matches, visible }: Located): string[] =>
  matches > 1 ? [`The selector has ${matches} matches; this is the first${visible ? ' visible one' : ''}.`] : [];

export const matchBlocks = (element: Located | undefined): Block[] => (element ? matchNote(element).map(text) : []);

/**
 * Resolves a selector once, without waiting. A stale ref is an error, since its element can never come back. So is a
 * name that several elements have, unless `ifSeveral` says otherwise.
 */
export async function find(
  operation: PageOperation,
  selector: string,
  ifSeveral: 'refuse' | 'first' = 'refuse',
): Promise<Located | undefined> {
  const parts = parseSelector(selector);
  const steps = parts.flatMap(({ css }) => css ?? []);
  if (isPlainRef(parts)) return { ...(await findRef(operation, parts[0].ref)), matches: 1 };
  const byCss = steps.length === parts.length ? await findByCss(operation, steps) : undefined;
  if (byCss?.visible || parts.every(({ query, ref }) => !query && ref === undefined)) return byCss;

  const { matches } = await search(operation, parts);
  const [first, second] = matches;
  const agreesWithCss = matches.some(({ world, id }) => world === byCss?.world && id === byCss.id);
  if (!first || agreesWithCss || (byCss && first.reach === 'hidden')) return byCss;
  if (second && first.reach !== 'hidden' && ifSeveral === 'refuse')
    throw new PortholeError('INVALID_ARGUMENT', await describeTwins(operation, selector, matches));
  const described = first.described ?? (await operation.awaitReply(first.world.call('describe', first.id)));
  operation.markResponsive(first.world);
  return { world: first.world, ...described, matches: matches.length };
}

const isPlainRef = (parts: SelectorPart[]): parts is [SelectorPart & { ref: number }] =>
  parts.length === 1 && parts[0]?.ref !== undefined && parts[0].query?.name === undefined;

/** Retries `attempt` while it throws `NotActionable`, resolving the selector again each time. */
export async function withElement<Value>(
  operation: PageOperation,
  selector: string,
  attempt: (element: Located, tries: number) => Promise<Value>,
  purpose: 'act' | 'read' = 'act',
): Promise<Value> {
  const giveUpAt = performance.now() + (purpose === 'read' ? READ_TIMEOUT_MS : Infinity);
  // The action's watch will need them, and a first lookup takes several round trips.
  if (purpose === 'act') void optional(operation.tab.frames.main.world().then(learnListenersOnce));
  for (let tries = 0; ; tries += 1) {
    let failure: PortholeError | undefined;
    try {
      const element = await find(operation, selector, purpose === 'read' ? 'first' : 'refuse');
      if (element) return await attempt(element, tries);
    } catch (error) {
      if (error instanceof NotActionable) failure = error;
      // Once input has been sent, another try would repeat it.
      else if (!(error instanceof Gone) || operation.action) throw error;
      else if (parseRef(selector) !== undefined) await find(operation, selector);
      else
        failure = new NotActionable(
          `The page keeps replacing ${quoteSelector(selector)}. Wait until it rests, then try again.`,
        );
    }
    if (performance.now() > giveUpAt || !(await operation.mayRetry()))
      throw failure ?? (await notFound(operation, selector));
  }
}

/** Runs a read on the element, or on the page if there is no selector. Retries if the document is replaced. */
export async function reading<Value>(
  operation: PageOperation,
  selector: string | undefined,
  read: (world: World, element: Located | undefined) => Promise<Value>,
): Promise<Value> {
  if (selector) return withElement(operation, selector, (element) => read(element.world, element), 'read');
  for (;;) {
    try {
      return await read(await operation.world(), undefined);
    } catch (error) {
      if (!(error instanceof Gone) || operation.action) throw error;
      if (!(await operation.mayRetry()))
        throw new PortholeError('TIMEOUT', 'The page keeps navigating. Wait with browser_wait_for, then try again.');
    }
  }
}

async function notFound(operation: PageOperation, selector: string): Promise<PortholeError> {
  const nearest = await describeNearest(operation, parseSelector(selector));
  const advice = nearest
    ? `${nearest} Use one, or take a browser_snapshot.`
    : 'Take a browser_snapshot, and use a ref from it.';
  return new PortholeError('ELEMENT_NOT_FOUND', `Nothing matches ${quoteSelector(selector)}. ${advice}`);
}

/** Each step but the last goes on from its first visible match. */
async function findByCss(operation: PageOperation, steps: string[]): Promise<Located | undefined> {
  let found: Located | undefined;
  for (const step of steps) {
    const frame = found ? await operation.awaitReply(frameIn(found)) : operation.tab.frames.main;
    if (frame) found = await findFrom(operation, frame, step);
    else if (found) found = await findIn(found.world, step, found.id);
    if (!found) return undefined;
  }
  return found;
}

/** A visible match in the frame itself wins; frames within it are asked only when it has none. */
async function findFrom(operation: PageOperation, frame: Frame, selector: string): Promise<Located | undefined> {
  const world = await operation.world(frame);
  const own = await operation.work(world, () => findIn(world, selector));
  if (own?.visible) return own;
  const inner = frame.family().slice(1);
  const others = await operation.wait(
    Promise.all(inner.map((each) => each.ifResponsive((it) => findIn(it, selector)))),
  );
  const all = [own, ...others].filter((found) => found !== undefined);
  const best = all.find(({ visible }) => visible) ?? all[0];
  return best && { ...best, matches: all.reduce((sum, { matches }) => sum + matches, 0) };
}

async function findIn(world: World, selector: string, scope?: number): Promise<Located | undefined> {
  const found = await world.call('find', selector, scope);
  if (found !== 'invalid') return found ? { world, ...found } : undefined;
  throw invalidSelector(selector);
}
