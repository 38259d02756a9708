// Decides what a picture is made of, and says what it leaves out.
import { PortholeError } from '../../../../protocol/errors.ts';
import type { World } from '../frames/world.ts';
import { intersection, type Box, type Point } from '../in-page/geometry.ts';
import type { PageMetrics, Panel } from '../in-page/page-metrics.ts';
import type { Subject } from '../in-page/sweep.ts';
import { labelOf, NotActionable, type Located } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { boxOf } from './boxes.ts';
import { moved, rounded } from './sweep.ts';

/** A panel with this share of the viewport, in a page that hardly scrolls itself, is the app's real page. */
const MAIN_PANEL_SHARE = 1 / 3;
const MAX_SHELL_SCREENS = 1.5;

const MAX_NOTED_FRAMES = 3;

/** A part of a subject, whose top left corner lies at `origin` in the picture's coordinates. */
export interface Piece {
  world: World;
  subject: Subject;
  part: Box;
  origin: Point;
}

export interface Layout {
  area: Box;
  pieces: Piece[];
  notes: string[];
}

const PAGE = { kind: 'page' } as const;
const CORNER = { x: 0, y: 0 };

const PDF_NOTE =
  'Only the part of the PDF that is in view is shown. For the rest, use browser_scroll or browser_get_text.';

const scrollsNote = (label: string) =>
  `${label} scrolls, and only its visible part is shown. For the rest, use browser_scroll on it.`;

export function partOfPage(wanted: Box, { width, height }: Pick<Box, 'width' | 'height'>): Box {
  const area = intersection(wanted, { ...CORNER, width, height });
  if (area) return rounded(area);
  throw new PortholeError(
    'INVALID_ARGUMENT',
    `That lies outside the page, which is ${width}x${height}. Choose a part of it.`,
  );
}

export function regionLayout(page: World, area: Box): Layout {
  return { area, pieces: [{ world: page, subject: PAGE, part: area, origin: CORNER }], notes: [] };
}

export async function elementLayout(operation: PageOperation, element: Located, viewport: Box): Promise<Layout> {
  const { world, id } = element;
  const box = element.visible && (await boxOf(operation, element));
  if (!box)
    throw new NotActionable(
      `${labelOf(operation, element)} is not visible. Make it show first, or leave selector out.`,
    );
  const panels = await operation.work(world, () => world.call('scrollingPanels', id));
  const area = rounded(moved(box, viewport));
  return {
    area,
    pieces: [{ world, subject: { kind: 'element', id }, part: { ...area, ...CORNER }, origin: area }],
    notes: panels.map((panel) => scrollsNote(labelOf(operation, { world, ...panel }))),
  };
}

/** The whole page. An app that scrolls in a panel is drawn as if that panel were as tall as its content. */
export async function pageLayout(operation: PageOperation, page: World, region: Box | undefined): Promise<Layout> {
  const [metrics, panels, frames] = await Promise.all([
    operation.awaitReply(page.call('pageMetrics')),
    operation.work(page, () => page.call('scrollingPanels', undefined)),
    operation.wait(scrollingFrames(operation, page)),
  ]);
  const { width, height, viewport } = metrics;
  const main = panels.find((panel) => isMain(panel, metrics));
  const whole = { ...CORNER, width, height: height + (main?.hiddenHeight ?? 0) };
  const area = partOfPage(region ?? whole, whole);
  const label = (panel: Panel) => labelOf(operation, { world: page, ...panel });
  const others = panels.filter((panel) => panel !== main && intersection(moved(panel.box, viewport), area));
  const notes = [...others.map(label), ...frames].map(scrollsNote);
  if (operation.tab.pdfs.in(page.frame)) notes.push(PDF_NOTE);
  if (!main) return { ...regionLayout(page, area), notes };
  const box = rounded(moved(main.box, viewport));
  const [bottom, added] = [box.y + box.height, main.hiddenHeight];
  const pieces: Piece[] = [
    { world: page, subject: PAGE, part: { ...whole, height: bottom }, origin: CORNER },
    { world: page, subject: PAGE, part: { ...whole, y: bottom, height: height - bottom }, origin: { x: 0, y: added } },
    {
      world: page,
      subject: { kind: 'panel', id: main.id },
      part: { ...CORNER, width: box.width, height: box.height + added },
      origin: box,
    },
  ];
  return { area, pieces, notes: [`The page scrolls in ${label(main)}, which is drawn at its full height.`, ...notes] };
}

const isMain = ({ box, hiddenHeight }: Panel, { viewport, height }: PageMetrics) =>
  hiddenHeight > 0 &&
  height < MAX_SHELL_SCREENS * viewport.height &&
  box.width * box.height >= MAIN_PANEL_SHARE * viewport.width * viewport.height;

/** The labels of the page's frames that have more than they show. */
async function scrollingFrames(operation: PageOperation, page: World): Promise<string[]> {
  const labelIfScrolling = async (world: World) => {
    const { viewport, height } = await world.call('pageMetrics');
    if (!viewport.height || height <= viewport.height + 1) return undefined;
    const owner = await page.call('describe', (await world.frame.owner()).id);
    return owner.visible ? labelOf(operation, { world: page, ...owner }) : undefined;
  };
  const labels = await Promise.all([...page.frame.children].map((frame) => frame.ifResponsive(labelIfScrolling)));
  return labels.filter((label) => label !== undefined).slice(0, MAX_NOTED_FRAMES);
}

/** A phone zooms out of a page that is wider than its screen, so that in a picture everything seems to fit. */
export async function phoneNotes(operation: PageOperation, page: World, { width }: PageMetrics): Promise<string[]> {
  const { device, width: screen } = operation.tab.emulation.current;
  if (!device?.system || width <= screen + 1) return [];
  const { layoutWidth, widest } = await operation.work(page, () => page.call('overflowCause'));
  const start = `The page is ${width} px wide, wider than the ${screen} px screen`;
  const end = 'A phone zooms out or scrolls sideways.';
  if (width <= layoutWidth + 1) return [`${start}: no viewport meta tag sets width=device-width. ${end}`];
  return [`${start}${widest ? `: ${labelOf(operation, { world: page, ...widest })} overflows` : ''}. ${end}`];
}
