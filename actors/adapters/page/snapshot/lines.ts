import type { Line } from '../in-page/outline.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import type { Refs } from '../frames/refs.ts';
import type { World } from '../frames/world.ts';
import { withClosedRoots } from '../frames/closed-roots.ts';
import { listListeners, withListeners, type Listed } from '../frames/listeners.ts';

export interface PageLine extends Line {
  world: World;
}

export const renderLine = (refs: Refs, world: World, line: Line): string =>
  `${line.head}${line.id ? ` ${refs.show({ world, id: line.id })}` : ''}${statesOf(line)}`;

export const statesOf = ({ tail, isInert }: Line): string => (isInert ? `${tail} inert` : tail);

interface Options {
  scope?: number;
  /** The caller will ask the world for `checkOfOutline`. */
  isChecked?: boolean;
}

/** The outline of a document or of an element, with each frame's lines under its `iframe`. */
export async function pageLines(operation: PageOperation, world: World, options?: Options): Promise<PageLine[]> {
  const listed = listListeners(world);
  return operation.wait(withFrames(world, await operation.work(world, () => ownLines(world, options, listed), listed)));
}

function ownLines(world: World, { scope, isChecked = false }: Options = {}, listed?: Promise<Listed>): Promise<Line[]> {
  const fresh = [listed];
  return withClosedRoots(world, () => withListeners(world, () => world.call('outline', scope, isChecked), fresh.pop()));
}

async function withFrames(world: World, lines: Line[]): Promise<PageLine[]> {
  const frames = lines.filter((line) => line.frame);
  const inner = new Map(await Promise.all(frames.map(async (line) => [line, await linesUnder(world, line)] as const)));
  return lines.flatMap((line) => inner.get(line) ?? Object.assign(line, { world }));
}

async function linesUnder(world: World, line: Line): Promise<PageLine[]> {
  const frame = await frameIn({ world, id: line.frame ?? 0 });
  const flagged = (state: string) => [{ ...line, world, tail: `${line.tail} ${state}` }];
  if (frame?.unreachableUrl) return flagged('failed');
  const lines = await frame?.ifResponsive(async (inner) => withFrames(inner, await ownLines(inner)));
  if (!lines?.length && (!frame || frame.pending || frame.stage === 'commit')) return flagged('loading');
  if (!lines) return flagged('unresponsive');
  // A lazy frame loads when it is scrolled into view, so it needs a ref to scroll to.
  if (line.isLazy && frame?.url === 'about:blank') return flagged('unloaded').map((it) => ({ ...it, id: line.frame }));
  const nested = lines.map((each) => ({ ...each, depth: each.depth + line.depth + 1 }));
  if (line.isInert) for (const each of nested) each.isInert = each.id !== undefined;
  return [{ ...line, world }, ...nested];
}
