// Finds every element that a selector means, through all of a tab's frames.
import { z } from 'zod';
import { PortholeError } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';
import { withClosedRoots } from '../frames/closed-roots.ts';
import { frameIn } from '../frames/frames.ts';
import { withListeners } from '../frames/listeners.ts';
import { Gone, type PageElement, type World } from '../frames/world.ts';
import type { Candidate, Candidates, Reach } from '../in-page/candidates.ts';
import type { Described } from '../in-page/elements.ts';
import { CONTROLS } from '../in-page/role-names.ts';
import { bestMatches, fitsName, REACH_ORDER } from '../selectors/match.ts';
import type { NameQuery, SelectorPart } from '../selectors/parse.ts';
import type { PageOperation } from './operation.ts';

const maskedTexts = z.array(z.tuple([z.array(z.string()), z.array(z.string())]));

export type Match = Candidate & { world: World };

/** Where to look: inside some elements of a document, or in all of it. */
interface Scope {
  world: World;
  ids?: number[];
  /** That of the frames around the document. */
  reach: Reach;
}

interface SearchResult {
  /** Equally good, and so all of one reach. */
  matches: Match[];
  /** The part that matched nothing, and where it was looked for. */
  missed?: { part: SelectorPart; scopes: Scope[] };
}

export const invalidSelector = (selector: string): PortholeError =>
  new PortholeError(
    'INVALID_ARGUMENT',
    `${quote(selector, 200)} is not a ref, a name or a CSS selector. Write it as a snapshot does, as in button "Save", or use standard CSS.`,
  );

/** Each part is looked for inside all the matches of the one before. With `keepsInert`, a modal rules nothing out. */
export async function search(
  operation: PageOperation,
  parts: SelectorPart[],
  { keepsInert = false } = {},
): Promise<SearchResult> {
  const adjusted = (all: Match[]) =>
    all.map((each): Match => (keepsInert && each.reach === 'inert' ? { ...each, reach: 'usable' } : each));
  let matches: Match[] | undefined;
  for (const part of parts) {
    const { ref, css, query } = part;
    const scopes = await scopesIn(operation, matches);
    const byCss = css === undefined ? [] : bestReach(adjusted(await cssCandidates(operation, scopes, css)));
    if (ref !== undefined) matches = [await matchOfRef(operation, ref, query)];
    else if (!query || byCss.some(({ reach }) => reach !== 'hidden')) matches = byCss;
    else {
      const best = bestMatches(adjusted(await roleCandidates(operation, scopes, query.role, query.name)), query);
      matches = query.name === undefined ? best : innermost(best);
    }
    if (!matches.length) return { matches, missed: { part, scopes } };
  }
  return { matches: matches ?? [] };
}

/** The elements of a role, with secrets masked in their names and states as they are in a snapshot. */
export async function roleCandidates(
  operation: PageOperation,
  scopes: Scope[],
  role: string,
  name?: NameQuery['name'],
): Promise<Match[]> {
  const all = await gather(operation, scopes, (world, ids) => {
    const read = () => world.call('candidatesByRole', role, ids, typeof name === 'string' ? name : undefined);
    // A control's line is the same whatever listeners the page has, and looking those up is slow.
    return withClosedRoots(world, () => (CONTROLS.has(role) ? read() : withListeners(world, read)));
  });
  const plain = JSON.stringify(all.map(({ names, states }) => [names, states]));
  const masked = operation.tab.browser.maskSecrets(plain);
  if (masked === plain) return all;
  const texts = maskedTexts.parse(JSON.parse(masked));
  return all.map((match, index) => ({ ...match, names: texts[index]?.[0] ?? [], states: texts[index]?.[1] ?? [] }));
}

export async function findRef(operation: PageOperation, ref: number): Promise<PageElement & Described> {
  const { tab } = operation;
  const stale = (why: string) => new PortholeError('STALE_REF', `@e${ref} ${why}`);
  const gone = () => stale('is not on this page any more. Take a browser_snapshot, and use a ref from it.');
  const element = tab.browser.refs.find(ref);
  if (!element) throw gone();
  const holder = tab.browser.tabIdOf(element.world.frame.id);
  if (!holder) throw gone();
  if (holder !== tab.id) throw stale(`belongs to tab ${holder}, not ${tab.id}. Pass tab="${holder}" to use it.`);
  try {
    const described = await operation.awaitReply(element.world.call('describe', element.id));
    operation.markResponsive(element.world);
    return { ...element, ...described };
  } catch (error) {
    throw error instanceof Gone ? gone() : error;
  }
}

/** In a line that is pasted whole, the ref decides. The name must still fit, since a list may have reused the element. */
async function matchOfRef(operation: PageOperation, ref: number, query: NameQuery | undefined): Promise<Match> {
  const { world, id, head, visible } = await findRef(operation, ref);
  const [role = ''] = head.split(' ', 1);
  const plain: Match = { world, id, role, names: [], states: [], reach: visible ? 'usable' : 'hidden' };
  if (!query) return plain;
  const all = await roleCandidates(operation, [{ world, reach: 'usable' }], query.role);
  const match = all.find((each) => each.world === world && each.id === id);
  if (match ? fitsName(match, query) : !visible || query.name === undefined) return match ?? plain;
  throw new PortholeError(
    'STALE_REF',
    `@e${ref} is ${head} now. Give the ref alone if that is meant, or the name alone.`,
  );
}

function cssCandidates(operation: PageOperation, scopes: Scope[], css: string): Promise<Match[]> {
  return gather(operation, scopes, async (world, ids) => {
    const found = await world.call('candidatesByCss', css, ids);
    if (found === 'invalid') throw invalidSelector(css);
    return found;
  });
}

/** Reads the scopes and the frames within them. A frame that is stuck is left out. */
async function gather(
  operation: PageOperation,
  scopes: Scope[],
  read: (world: World, ids?: number[]) => Promise<Candidates>,
): Promise<Match[]> {
  const withFrames = async ({ world, reach: outer }: Scope, { candidates, frames }: Candidates): Promise<Match[]> => {
    const inner = frames.map(async ({ id, reach }) => {
      const frame = await frameIn({ world, id });
      const matches = await frame?.ifResponsive(async (it) =>
        withFrames({ world: it, reach: worse(outer, reach) }, await read(it)),
      );
      return matches ?? [];
    });
    const own = candidates.map((each) => ({ ...each, world, reach: worse(outer, each.reach) }));
    return [...own, ...(await Promise.all(inner)).flat()];
  };
  const all = scopes.map(async (scope) =>
    withFrames(scope, await operation.work(scope.world, () => read(scope.world, scope.ids))),
  );
  return (await operation.wait(Promise.all(all))).flat();
}

async function scopesIn(operation: PageOperation, matches: Match[] | undefined): Promise<Scope[]> {
  if (!matches) return [{ world: await operation.world(), reach: 'usable' }];
  const scopes = new Map<World, Scope>();
  for (const match of matches) {
    const { world, id, role, reach } = match;
    const frame = role === 'iframe' && (await operation.awaitReply(frameIn(match)));
    const inner =
      frame && (matches[1] ? await frame.ifResponsive((it) => Promise.resolve(it)) : await operation.world(frame));
    if (inner) scopes.set(inner, { world: inner, reach });
    else if (scopes.has(world)) scopes.get(world)?.ids?.push(id);
    // The elements inside have their own reach, and a menu may be drawn although its parent is not.
    else scopes.set(world, { world, ids: [id], reach: world.frame.parent ? reach : 'usable' });
  }
  return [...scopes.values()];
}

const worse = (one: Reach, other: Reach) => (REACH_ORDER.indexOf(one) > REACH_ORDER.indexOf(other) ? one : other);

function bestReach(matches: Match[]): Match[] {
  const best = REACH_ORDER.find((reach) => matches.some((each) => each.reach === reach));
  return matches.filter(({ reach }) => reach === best);
}

/** A container has the words of all that it holds, so of nested matches the inner one is meant. */
function innermost(matches: Match[]): Match[] {
  const keyOf = (world: World, id: number) => `${world.frame.id} ${id}`;
  const outer = new Set(matches.flatMap(({ world, ancestors = [] }) => ancestors.map((id) => keyOf(world, id))));
  return matches.filter(({ world, id }) => !outer.has(keyOf(world, id)));
}
