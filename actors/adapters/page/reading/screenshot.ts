import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { intersection, type Box } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchBlocks, NotActionable, reading, type Located } from '../tab/locate.ts';
import type { World } from '../frames/world.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { annotationsFor, drawOn } from './annotations.ts';
import { boxOf } from './boxes.ts';
import { coversFor } from './covers.ts';
import { missingFontNotes } from './missing-fonts.ts';

type Args = PageArgs<'screenshot'>;
type Format = NonNullable<Args['format']>;

const MAX_INLINE_SIDE = 2_000;
const MAX_SLICES = 4;
const MAX_FILE_SIDE = 8_000;

/** Below this scale a saved page would be illegible, so it is cropped instead. */
const MIN_FILE_SCALE = 0.5;

/** Model APIs refuse a larger image. */
const MAX_INLINE_BYTES = 3_700_000;

const COVERED = 'Grey boxes with dots cover what may be a password, a card or a code. They are not part of the page.';

/** A part of the page, in page coordinates, and how much to shrink it. */
export interface Shot extends Box {
  scale: number;
}

export function screenshot(operation: PageOperation, args: Args): Promise<Block[]> {
  if ([args.selector, args.region].every(Boolean) || (args.selector && args.fullPage))
    throw new PortholeError('INVALID_ARGUMENT', 'selector goes with neither region nor fullPage. Give one of them.');
  if (args.path && !/\.(png|jpe?g|webp)$/i.test(args.path))
    throw new PortholeError('INVALID_ARGUMENT', "path is not a picture's name. End it with .png, .jpg or .webp.");
  return reading(operation, args.selector, async (_, element) => [
    ...(await shoot(operation, args, element)),
    ...matchBlocks(element),
  ]);
}

export async function shoot(operation: PageOperation, args: Args, element?: Located): Promise<Block[]> {
  const world = await operation.world();
  const { area, viewport } = await areaOf(operation, world, args, element);
  const format = args.format ?? formatOf(args.path);
  const { shots, notes } = args.path ? planFile(area) : planInline(area);
  const annotations = args.annotate ? await annotationsFor(operation, world, viewport, shots) : undefined;
  const blocks: Block[] = [];
  for (const shot of shots) {
    const take = async (as: Format, small: boolean) => {
      const before = await coversFor(operation, world);
      const data = await operation.work(world, () => capture(operation, shot, viewport, as, small));
      // The page may move, or the person type, while the picture is taken.
      const mayShowSecret = before.length > 0 || operation.tab.browser.secrets.values.length > 0;
      const covers = [...before, ...(mayShowSecret ? await coversFor(operation, world) : [])];
      if (covers.some((cover) => intersection(cover, shot)) && !notes.includes(COVERED)) notes.push(COVERED);
      return { data: await drawOn(operation, world, data, as, shot, { marks: annotations?.marks ?? [], covers }), as };
    };
    let picture = await take(format, args.path !== undefined);
    if (!args.path && picture.data.length * 0.75 > MAX_INLINE_BYTES) picture = await take('jpeg', true);
    if (!args.path) blocks.push({ type: 'image', data: picture.data, mimeType: `image/${picture.as}` });
    else {
      const bytes = [Buffer.from(picture.data, 'base64')];
      const saved = await operation.wait(operation.files.save(args.path, bytes, { overwrite: args.overwrite }));
      const size = `${Math.round(shot.width * shot.scale)}x${Math.round(shot.height * shot.scale)}`;
      notes.unshift(`Saved ${oneLine(saved, 1_000)} (${size}).`);
    }
  }
  const lines = [
    ...notes,
    ...(await missingFontNotes(operation, element?.world ?? world)),
    ...(annotations?.legend ?? []),
  ];
  return lines.length ? [...blocks, text(lines.join('\n'))] : blocks;
}

const formatOf = (path = ''): Format => (/\.jpe?g$/i.test(path) ? 'jpeg' : /\.webp$/i.test(path) ? 'webp' : 'png');

async function areaOf(
  operation: PageOperation,
  world: World,
  { region, fullPage }: Args,
  element: Located | undefined,
) {
  const box = element && (await boxInView(operation, world, element));
  const { viewport, width, height } = await operation.awaitReply(world.call('pageMetrics'));
  operation.markResponsive(world);
  const page = { x: 0, y: 0, width, height };
  const inPage = (part: Box) => ({ ...part, x: part.x + viewport.x, y: part.y + viewport.y });
  const wanted = box ? inPage(box) : region ? (fullPage ? region : inPage(region)) : fullPage ? page : viewport;
  const area = wanted === viewport ? viewport : intersection(wanted, page);
  if (!area)
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `That lies outside the page, which is ${width}x${height}. Choose a part of it.`,
    );
  const [x, y] = [Math.round(area.x), Math.round(area.y)];
  const whole = (pixels: number) => Math.max(1, Math.round(pixels));
  return { viewport, area: { x, y, width: whole(area.width), height: whole(area.height) } };
}

async function boxInView(operation: PageOperation, page: World, element: Located): Promise<Box> {
  const hidden = () =>
    new NotActionable(`${labelOf(operation, element)} is not visible. Make it show first, or leave selector out.`);
  if (!element.visible) throw hidden();
  await operation.awaitReply(element.world.call('revealIfHidden', element.id));
  if (element.world !== page) await operation.awaitReply(page.call('nextFrame'));
  const box = await boxOf(operation, element);
  if (!box) throw hidden();
  return box;
}

function planInline(area: Box): { shots: Shot[]; notes: string[] } {
  const scale = Math.min(1, MAX_INLINE_SIDE / area.width);
  const sliceHeight = Math.floor(MAX_INLINE_SIDE / scale);
  const shots = Array.from({ length: Math.min(MAX_SLICES, Math.ceil(area.height / sliceHeight)) }, (_, index) => {
    const top = index * sliceHeight;
    return { ...area, y: area.y + top, height: Math.min(sliceHeight, area.height - top), scale };
  });
  const notes =
    shots.length > 1
      ? [`${shots.length} slices, from the top: ${shots.map(({ y, height }) => `y=${y} to ${y + height}`).join(', ')}.`]
      : [];
  return { shots, notes: [...notes, ...limitNotes(area, scale, MAX_SLICES * sliceHeight)] };
}

function planFile(area: Box): { shots: Shot[]; notes: string[] } {
  const scale = Math.min(1, MAX_FILE_SIDE / area.width, Math.max(MAX_FILE_SIDE / area.height, MIN_FILE_SCALE));
  const height = Math.min(area.height, Math.round(MAX_FILE_SIDE / scale));
  return { shots: [{ ...area, height, scale }], notes: limitNotes(area, scale, height) };
}

function limitNotes({ y, height }: Box, scale: number, covered: number): string[] {
  const rest = `For the rest, pass fullPage with a region that starts at y=${y + covered}.`;
  return [
    ...(scale < 1 ? [`Scaled to ${Math.round(scale * 100)}%.`] : []),
    ...(covered < height ? [`Cut: it stops at y=${y + covered} of ${y + height}. ${rest}`] : []),
  ];
}

async function capture(
  { tab }: PageOperation,
  shot: Shot,
  viewport: Box,
  format: Format,
  small: boolean,
): Promise<string> {
  const seen = intersection(shot, viewport);
  const isInView = seen !== undefined && seen.width > shot.width - 1 && seen.height > shot.height - 1;
  const { width } = tab.emulation.current;
  const { isOwnBrowser } = tab.browser;
  const ratio = isOwnBrowser ? await (await tab.frames.main.world()).call('pixelRatio') : tab.emulation.pixelRatio;
  const scale = shot.scale / ratio;
  // A clip makes Chromium lay the page out again, which the plain viewport has no need of.
  const isViewport = isInView && scale === 1 && shot.width === width && shot.height === viewport.height;
  const { data } = await tab.session.send('Page.captureScreenshot', {
    format,
    quality: format === 'png' ? undefined : 80,
    clip: isViewport ? undefined : { ...shot, scale },
    captureBeyondViewport: !isInView,
    optimizeForSpeed: !small,
  });
  return data;
}
