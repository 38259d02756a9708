import { PortholeError } from '../../../../protocol/errors.ts';
import { count, oneLine } from '../../../../protocol/quote.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { asksForPdf } from '../../../../protocol/tools/reading-tools.ts';
import type { World } from '../frames/world.ts';
import { contains, type Box } from '../in-page/geometry.ts';
import type { PageMetrics } from '../in-page/page-metrics.ts';
import { matchBlocks, reading, type Located } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { Annotator } from './annotations.ts';
import { readBaseline, type Baseline } from './baseline.ts';
import { Camera, type Encoding } from './camera.ts';
import { withoutCaret } from './caret.ts';
import { compare } from './compare.ts';
import { elementLayout, pageLayout, partOfPage, phoneNotes, regionLayout, type Layout, type Piece } from './layout.ts';
import { missingFontNotes } from './missing-fonts.ts';
import { untilPdfsDrawn } from './pdf.ts';
import { MAX_PDF_PAGES, printToPdf } from './print.ts';
import { planFile, planInline, type Shot } from './shots.ts';
import { moved, rounded, Sweep } from './sweep.ts';
import { Tiles } from './tiles.ts';

type Args = PageArgs<'screenshot'>;

/** Model APIs refuse a larger image. */
const MAX_INLINE_BYTES = 3_700_000;

/** Lazy content makes a page longer, and a feed would never end. */
const MAX_PRELOADS = 2;

const COVERED = 'Grey boxes with dots cover what may be a password, a card or a code. They are not part of the page.';
const MASKED = 'What may be a password, a card or a code is masked in it.';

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
  pieces: Piece[];
  notes: string[];
  encode: (shot: Shot, encoding: Encoding) => Promise<string>;
}

export function screenshot(operation: PageOperation, args: Args): Promise<Block[]> {
  if (asksForPdf(args)) return savePdf(operation, args);
  if ([args.selector, args.region].every(Boolean) || (args.selector && args.fullPage))
    throw invalid('selector goes with neither region nor fullPage. Give one of them.');
  if (args.path && !/\.(png|jpe?g|webp)$/i.test(args.path))
    throw invalid("path is not a picture's name. End it with .png, .jpg, .webp or .pdf.");
  if (args.compare && args.annotate) throw invalid('The marks of annotate would show as differences. Leave it out.');
  return reading(operation, args.selector, async (_, element) => {
    const take = () => shoot(operation, args, element);
    return [...(await (isWhole(args) ? withoutCaret(operation, take) : take())), ...matchBlocks(element)];
  });
}

const invalid = (message: string) => new PortholeError('INVALID_ARGUMENT', message);

/** A picture that is saved, or compared with a saved one, is not cut into slices. */
const isWhole = ({ path, compare }: Args) => path !== undefined || compare !== undefined;

async function savePdf(operation: PageOperation, args: Args): Promise<Block[]> {
  const { path, format = 'pdf', overwrite } = args;
  if (!path || !/\.pdf$/i.test(path) || format !== 'pdf')
    throw invalid('A PDF is saved to a file. Give format "pdf" and a path that ends in .pdf.');
  const unfit = (['selector', 'region', 'annotate', 'compare'] as const).filter((name) => args[name]);
  if (unfit.length) throw invalid(`A PDF is of the whole page, as it is printed. Leave out ${unfit.join(' and ')}.`);
  const pdf = await reading(operation, undefined, async (page) => {
    await operation.awaitReply(page.ping());
    return printToPdf(operation.tab, operation.deadline);
  });
  const saved = await operation.wait(operation.files.save(path, pdf.bytes, { overwrite }));
  const lines = [
    `Saved ${oneLine(saved, 1_000)} (${count(pdf.pages, 'page')}).`,
    ...(pdf.pages >= MAX_PDF_PAGES ? [`Cut: anything after page ${MAX_PDF_PAGES} is left out.`] : []),
    ...(pdf.hasMasked ? [MASKED] : []),
  ];
  return [text(lines.join('\n'))];
}

export async function shoot(operation: PageOperation, args: Args, element?: Located): Promise<Block[]> {
  const baseline = args.compare && (await operation.wait(readBaseline(operation.files, args.compare)));
  await untilPdfsDrawn(operation);
  const page = await operation.world();
  const metrics = await operation.awaitReply(page.call('pageMetrics'));
  operation.markResponsive(page);
  const annotator = args.annotate ? await Annotator.of(operation, page) : undefined;
  const camera = new Camera(operation, page);
  const pictures = await picturesOf({ operation, page, metrics, camera, annotator }, args, element);
  const { images, said } = isWhole(args)
    ? await compareAndSave(operation, pictures, args, baseline || undefined)
    : { images: await inline(pictures, formatOf(args)), said: [] };
  const lines = [
    ...said,
    ...pictures.notes,
    ...(camera.hasCovered ? [COVERED] : []),
    ...(element ? [] : await phoneNotes(operation, page, metrics)),
    ...(await missingFontNotes(operation, element?.world ?? page)),
    ...(annotator?.legend ?? []),
  ];
  return lines.length ? [...images, text(lines.join('\n'))] : images;
}

async function inline({ shots, encode }: Pictures, asked: Encoding['format']): Promise<Block[]> {
  const images: Block[] = [];
  for (const shot of shots) {
    let format = asked;
    let data = await encode(shot, { format, isCompact: false });
    if (data.length * 0.75 > MAX_INLINE_BYTES)
      data = await encode(shot, { format: (format = 'jpeg'), isCompact: true });
    images.push({ type: 'image', data, mimeType: `image/${format}` });
  }
  return images;
}

/** The comparison comes first, so that nothing is saved if it fails. */
async function compareAndSave(
  operation: PageOperation,
  { shots, pieces, encode }: Pictures,
  args: Args,
  baseline: Baseline | undefined,
): Promise<{ images: Block[]; said: string[] }> {
  const { path, overwrite } = args;
  const images: Block[] = [];
  const said: string[] = [];
  for (const shot of shots) {
    const take = async (format: Encoding['format']) =>
      Buffer.from(await encode(shot, { format, isCompact: path !== undefined }), 'base64');
    const png = baseline && (await take('png'));
    if (png) {
      const { lines, image } = await compare(operation, baseline, { png, shot, pieces });
      said.push(...lines);
      if (image) images.push({ type: 'image', data: image, mimeType: 'image/png' });
    }
    if (!path) continue;
    const bytes = png && formatOf(args) === 'png' ? png : await take(formatOf(args));
    const saved = await operation.wait(operation.files.save(path, [bytes], { overwrite }));
    const size = `${Math.round(shot.width * shot.scale)}x${Math.round(shot.height * shot.scale)}`;
    said.push(`Saved ${oneLine(saved, 1_000)} (${size}).`);
  }
  return { images, said };
}

function formatOf({ format, path = '' }: Args): Encoding['format'] {
  if (format && format !== 'pdf') return format;
  return /\.jpe?g$/i.test(path) ? 'jpeg' : /\.webp$/i.test(path) ? 'webp' : 'png';
}

async function picturesOf(
  { operation, page, metrics, camera, annotator }: Setup,
  args: Args,
  element: Located | undefined,
): Promise<Pictures> {
  const { viewport } = metrics;
  const { region, fullPage } = args;
  const plan = isWhole(args) ? planFile : planInline;
  const layOut = async (): Promise<Layout> => {
    if (element) return elementLayout(operation, element, viewport);
    if (fullPage) return pageLayout(operation, page, region);
    return regionLayout(page, region ? partOfPage(moved(region, viewport), metrics) : rounded(viewport));
  };
  const planned = ({ area, pieces, notes }: Layout) => {
    const { shots, notes: limits } = plan(area);
    return { shots, pieces, notes: [...notes, ...limits] };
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
  const { shots, pieces, notes } = planned(layout);
  await tiles.collect(pieces, shots);
  return { shots, pieces, notes: [...notes, ...tiles.notes], encode: (shot, encoding) => tiles.join(shot, encoding) };
}

/** Whether the viewport shows all of the layout now. */
async function isInView(operation: PageOperation, { area, pieces }: Layout, viewport: Box): Promise<boolean> {
  const [piece] = pieces;
  if (!piece || pieces.length > 1 || !contains(viewport, area)) return false;
  const { world, subject } = piece;
  return subject.kind === 'page' || Sweep.over(operation, world, subject, (sweep) => sweep.showsAll());
}
