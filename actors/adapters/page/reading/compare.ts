// Says what differs between an earlier picture and a new one.
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { ownScript } from '../../../../protocol/config/own-command.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { count } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import { frameIn } from '../frames/frames.ts';
import { OnDemand } from '../frames/on-demand.ts';
import type { World } from '../frames/world.ts';
import { intersection, type Box } from '../in-page/geometry.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { RETAKE, sizeOfPng, type Baseline } from './baseline.ts';
import type { Difference } from './diff.ts';
import type * as inPage from './in-page/regions.ts';
import script from './in-page/regions.ts?script';
import type { Piece } from './layout.ts';
import type { Shot } from './shots.ts';
import { moved } from './sweep.ts';

const regions = new OnDemand<typeof inPage>(script);

const box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
const difference: z.ZodType<Difference> = z.object({
  pixels: z.number(),
  isIdentical: z.boolean(),
  regions: z.array(box.extend({ pixels: z.number() })),
  regionCount: z.number(),
  image: z.object({ data: z.string(), area: box, shrink: z.number() }).optional(),
});

/** A new picture, and where in the page its parts come from. */
interface Taken {
  png: Buffer;
  shot: Shot;
  pieces: Piece[];
}

/** `image` is a PNG in base64, and is there only if something differs. */
export async function compare(
  operation: PageOperation,
  baseline: Baseline,
  taken: Taken,
): Promise<{ lines: string[]; image?: string }> {
  const { name } = baseline;
  const [was, is] = [sizeOfPng(baseline.png), sizeOfPng(taken.png)];
  if (was !== is)
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `${name} is ${was} and the new picture is ${is}, so nothing was compared or saved. Use the viewport and the fullPage, selector or region that it was taken with. If the page itself changed size, save a new picture without compare.`,
    );
  const {
    pixels,
    isIdentical,
    regions: changed,
    regionCount,
    image,
  } = await diff(baseline, taken.png, operation.deadline.signal);
  if (!image) {
    const faint = `No visible difference from ${name}: only anti-aliasing or very faint colour differs.`;
    return { lines: [isIdentical ? `No difference from ${name} (${is}).` : faint] };
  }
  const places = await operation.awaitReply(
    Promise.all(
      changed.map(async (region) => {
        const label = await optional(labelOfRegion(operation, region, taken));
        return `  ${region.width}x${region.height} at ${region.x},${region.y}${label ? `: ${label}` : ''}`;
      }),
    ),
  );
  const share = (100 * pixels) / (taken.png.readUInt32BE(16) * taken.png.readUInt32BE(20));
  const listed = changed.length < regionCount ? `, of which these are the largest` : '';
  const { area, shrink } = image;
  const part =
    `${area.width}x${area.height}` === is ? '' : ` It shows ${area.width}x${area.height} at ${area.x},${area.y}.`;
  return {
    image: image.data,
    lines: [
      `Differs from ${name} in ${count(pixels, 'pixel')} (${share < 0.01 ? 'under 0.01' : share.toFixed(2)}% of ${is}), in ${count(regionCount, 'region')}${listed}:`,
      ...places,
      `The image is the new picture, faded, with changed pixels in red.${part}${shrink > 1 ? ` Its scale is 1:${shrink}.` : ''}`,
    ],
  };
}

async function diff({ name, png }: Baseline, present: Buffer, signal: AbortSignal): Promise<Difference> {
  const worker = new Worker(join(dirname(ownScript()), 'diff-worker.js'), { workerData: [png, present], execArgv: [] });
  try {
    const messages: unknown[] = await once(worker, 'message', { signal });
    return difference.parse(messages[0]);
  } catch (cause) {
    signal.throwIfAborted();
    throw new PortholeError('INVALID_ARGUMENT', `${name} is a damaged PNG. ${RETAKE}`, { cause });
  } finally {
    await worker.terminate();
  }
}

function labelOfRegion(operation: PageOperation, { x, y, width, height }: Box, { shot, pieces }: Taken) {
  const { scale } = shot;
  const region = moved({ x: x / scale, y: y / scale, width: width / scale, height: height / scale }, shot);
  const middle = { x: region.x + region.width / 2, y: region.y + region.height / 2, width: 0.1, height: 0.1 };
  // A later piece is drawn over an earlier one.
  const piece = pieces.findLast(({ part, origin }) => intersection(moved(part, origin), middle));
  return piece
    ? labelIn(operation, piece.world, moved(region, piece.origin, -1), piece.subject)
    : Promise.resolve(undefined);
}

async function labelIn(
  operation: PageOperation,
  world: World,
  region: Box,
  origin: inPage.Origin,
): Promise<string | undefined> {
  const found = await regions.call(world, 'elementIn', region, origin);
  if (!found) return undefined;
  const { inFrame } = found;
  const frame = inFrame && (await frameIn({ world, id: found.id }));
  const inner =
    inFrame && (await frame?.ifResponsive((each) => labelIn(operation, each, inFrame, { kind: 'viewport' })));
  return inner ?? labelOf(operation, { world, ...found });
}
