// Completes a document's Playwright locators with those of the frames around it. The main frame needs no command.
import type { ElementCheck, Locator } from '../../../../protocol/replay.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { ReplayTarget } from '../in-page/replay-target.ts';
import type { Frame } from './frames.ts';
import type { PageElement } from './world.ts';

const FRAME_TIMEOUT_MS = 2_000;

/** Undefined if Playwright cannot reach the frame, or it has gone. */
export async function frameChain(frame: Frame): Promise<Locator | undefined> {
  if (!frame.parent) return [];
  const own = frame.owner().then(({ world, id }) => world.call('replayTargetOf', id));
  const [outer, owner] = await Promise.all([frameChain(frame.parent), tryWithin(FRAME_TIMEOUT_MS, own)]);
  const parts = owner?.locator?.map((part, index, all) =>
    index === all.length - 1 ? { ...part, isFrame: true } : part,
  );
  return outer && parts && [...outer, ...parts];
}

export function targetInTab(chain: Locator | undefined, { locator, spot, isFocused }: ReplayTarget): ReplayTarget {
  if (!chain) return { spot: {}, isFocused };
  const whole = (inner?: Locator) => inner && [...chain, ...inner];
  return { locator: whole(locator), spot: { ...spot, target: whole(spot.target) }, isFocused };
}

/** For an element that no watch has described. Undefined fields mean that it has gone, or that Playwright cannot reach it. */
export async function replayTargetIn({ world, id }: PageElement): Promise<ReplayTarget> {
  const [chain, target] = await Promise.all([frameChain(world.frame), optional(world.call('replayTargetOf', id))]);
  return targetInTab(chain, target ?? { spot: {}, isFocused: false });
}

export async function checksInTab(frame: Frame, checks: (ElementCheck | null | undefined)[]): Promise<ElementCheck[]> {
  const found = checks.flatMap((check) => check ?? []);
  const chain = found.length ? await frameChain(frame) : undefined;
  return chain ? found.map((check) => ({ ...check, target: [...chain, ...check.target] })) : [];
}
