import { PortholeError } from '../../../../protocol/errors.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { World } from '../frames/world.ts';
import { contains, type Box } from '../in-page/geometry.ts';
import type { PageMetrics } from '../in-page/page-metrics.ts';
import { matchBlocks, reading, type Located } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { Annotator } from './annotations.ts';
import { Camera, type Encoding } from './camera.ts';
import { elementLayout, pageLayout, partOfPage, phoneNotes, regionLayout, type Layout } from './layout.ts';
import { missingFontNotes } from './missing-fonts.ts';
import { untilPdfsDrawn } from './pdf.ts';
import { planFile, planInline, type Shot } from './shots.ts';
import { moved, rounded, Sweep } from './sweep.ts';
import { Tiles } from './tiles.ts';

type Args = PageArgs<'screenshot'>;

/** Model APIs refuse a larger image. */
const MAX_INLINE_BYTES = 3_700_000;

/** Lazy content makes a page longer, and a feed would never end. */
const MAX_PRELOADS = 2;

const COVERED = 'Grey boxes with dots cover what may be a password, a card or a code. They are not part of the page.';

interface Setup {
  operation: PageOperation;
  page: World;
  metrics: PageMetrics;
  camera: Camera;
  annotator: Annotator | undefined;
}

/** The pictures of one reply, each of which can be encoded in any format. */
interface Pictures {
  shots: Shot[];
  notes: string[];
  encode: (shot: Shot, encoding: Encoding) => Promise<string>;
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
  await untilPdfsDrawn(operation);
  const page = await operation.world();
  const metrics = await operation.awaitReply(page.call('pageMetrics'));
  operation.markResponsive(page);
  const annotator = args.annotate ? await Annotator.of(operation, page) : undefined;
  const camera = new Camera(operation, page);
  const { shots, notes, encode } = await picturesOf({ operation, page, metrics, camera, annotator }, args, element);
  const blocks: Block[] = [];
  for (const shot of shots) {
    let format = args.format ?? formatOf(args.path);
    let data = await encode(shot, { format, isCompact: args.path !== undefined });
    if (args.path) {
      const bytes = [Buffer.from(data, 'base64')];
      const saved = await operation.wait(operation.files.save(args.path, bytes, { overwrite: args.overwrite }));
      const size = `${Math.round(shot.width * shot.scale)}x${Math.round(shot.height * shot.scale)}`;
      notes.unshift(`Saved ${oneLine(saved, 1_000)} (${size}).`);
      continue;
    }
    if (data.length * 0.75 > MAX_INLINE_BYTES)
      data = await encode(shot, { format: (format = 'jpeg'), isCompact: true });
    blocks.push({ type: 'image', data, mimeType: `image/${format}` });
  }
  const lines = [
    ...notes,
    ...(camera.hasCovered ? [COVERED] : []),
    ...(element ? [] : await phoneNotes(operation, page, metrics)),
    ...(await missingFontNotes(operation, element?.world ?? page)),
    ...(annotator?.legend ?? []),
  ];
  return lines.length ? [...blocks, text(lines.join('\n'))] : blocks;
}

const formatOf = (path = '') => (/\.jpe?g$/i.test(path) ? 'jpeg' : /\.webp$/i.test(path) ? 'webp' : 'png');

async function picturesOf(
  { operation, page, metrics, camera, annotator }: Setup,
  { region, fullPage, path }: Args,
  element: Located | undefined,
): Promise<Pictures> {
  const { viewport } = metrics;
  const plan = path ? planFile : planInline;
  const layOut = async (): Promise<Layout> => {
    if (element) return elementLayout(operation, element, viewport);
    if (fullPage) return pageLayout(operation, page, region);
    return regionLayout(page, region ? partOfPage(moved(region, viewport), metrics) : rounded(viewport));
  };
  const planned = ({ area, notes }: Layout) => {
    const { shots, notes: limits } = plan(area);
    return { shots, notes: [...notes, ...limits] };
  };
  let layout = await layOut();
  if (await isInView(operation, layout, viewport)) {
    const marks = await annotator?.marksIn(viewport, layout.area);
    return { ...planned(layout), encode: (shot, encoding) => camera.take(shot, viewport, encoding, { marks }) };
  }
  const tiles = new Tiles(operation, page, camera, annotator);
  for (let round = 0; round < MAX_PRELOADS && layout.area.height > viewport.height; round += 1) {
    const { height } = layout.area;
    await tiles.preload(layout.pieces, plan(layout.area).shots);
    layout = await layOut();
    if (layout.area.height === height) break;
  }
  const { shots, notes } = planned(layout);
  await tiles.collect(layout.pieces, shots);
  return { shots, notes: [...notes, ...tiles.notes], encode: (shot, encoding) => tiles.join(shot, encoding) };
}

/** Whether the viewport shows all of the layout now. */
async function isInView(operation: PageOperation, { area, pieces }: Layout, viewport: Box): Promise<boolean> {
  const [piece] = pieces;
  if (!piece || pieces.length > 1 || !contains(viewport, area)) return false;
  const { world, subject } = piece;
  return subject.kind === 'page' || Sweep.over(operation, world, subject, (sweep) => sweep.showsAll());
}
