// Chooses the documents that an audit covers, and runs a check in each.
import { optional } from '../cdp/session.ts';
import { tryWithin, within } from '../cdp/waiting.ts';
import { learnAllClosedRoots } from '../frames/closed-roots.ts';
import type { Frame } from '../frames/frames.ts';
import { Gone, type World } from '../frames/world.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';

const MAX_FRAMES = 20;
const MAX_NAMED_FRAMES = 2;
const OWNER_TIMEOUT_MS = 2_000;

/** Smaller frames are trackers and the like. */
const MIN_FRAME_PX = 5;

/** What an audit is asked about: a document or one of its elements, with the frames in that. */
export interface Scope {
  world: World;
  id?: number;
}

interface Documents {
  /** The scope itself comes first. */
  scopes: Scope[];
  notes: string[];
}

export async function documentsIn(operation: PageOperation, scope: Scope): Promise<Documents> {
  const scopes = [scope];
  const missed: string[] = [];
  for (const { world, id } of scopes) {
    await operation.work(world, () => optional(learnAllClosedRoots(world)));
    const frames = [...world.frame.children].map((frame) => tryWithin(2 * OWNER_TIMEOUT_MS, shownFrame(frame, id)));
    for (const shown of await operation.wait(Promise.all(frames))) {
      if (!shown) continue;
      const inner = scopes.length <= MAX_FRAMES && !operation.tab.pdfs.in(shown.frame) && shown.inner;
      if (inner) scopes.push({ world: inner });
      else missed.push(labelOf(operation, shown.owner));
    }
  }
  const more = missed.length > MAX_NAMED_FRAMES ? ` and ${missed.length - MAX_NAMED_FRAMES} more` : '';
  const note = `Not audited: ${missed.slice(0, MAX_NAMED_FRAMES).join(', ')}${more} (not loaded, stuck, a PDF, or over ${MAX_FRAMES} frames). Pass a frame as selector to try it alone.`;
  return { scopes, notes: missed.length ? [note] : [] };
}

/** Returns undefined for a frame that is hidden, or that lies outside the element `scopeId`. */
async function shownFrame(frame: Frame, scopeId: number | undefined) {
  const { world, id } = await frame.owner();
  const [described, box, isInScope] = await Promise.all([
    world.call('describe', id),
    world.call('boxOf', id),
    scopeId === undefined || world.call('isInside', id, scopeId),
  ]);
  if (!isInScope || !described.visible || !box || Math.min(box.width, box.height) < MIN_FRAME_PX) return undefined;
  const hasLoaded = !frame.unreachableUrl && !(frame.pending && frame.url === 'about:blank');
  const inner = hasLoaded ? await frame.ifResponsive((ready) => Promise.resolve(ready), OWNER_TIMEOUT_MS) : undefined;
  return { frame, owner: { world, ...described }, inner };
}

/** Runs a check in one document after another, until `stopAt`. Only the loss of the first document is an error. */
export async function inEach<Result>(
  operation: PageOperation,
  scopes: Scope[],
  stopAt: number,
  check: (scope: Scope) => Promise<Result>,
): Promise<{ results: { world: World; result: Result }[]; unfinished: number }> {
  const results = [];
  for (const scope of scopes) {
    const leftMs = stopAt - performance.now();
    if (leftMs <= 0) break;
    const checking = check(scope).catch((error: unknown) => {
      if (scope === scopes[0] && error instanceof Gone) throw error;
      return undefined;
    });
    const result = await operation.wait(within(leftMs, checking, () => undefined));
    if (result !== undefined) results.push({ world: scope.world, result });
  }
  return { results, unfinished: scopes.length - results.length };
}

export const unfinishedNotes = (check: string, unfinished: number, { length }: Scope[]): string[] =>
  unfinished
    ? [
        `The ${check} check failed or ran out of time in ${unfinished} of ${length} documents. Pass a selector to check a part.`,
      ]
    : [];
