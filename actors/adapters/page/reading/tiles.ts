// Photographs a layout one screen at a time, and joins the screens.
import { count } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import type { World } from '../frames/world.ts';
import type { Mark } from '../in-page/annotation.ts';
import { boxAround, cornersOf, intersection, type Box } from '../in-page/geometry.ts';
import type { Tile } from '../in-page/stitching.ts';
import type { PageOperation } from '../tab/operation.ts';
import { drawOn, type Annotator } from './annotations.ts';
import type { Camera, Encoding } from './camera.ts';
import type { Piece } from './layout.ts';
import type { Shot } from './shots.ts';
import { moved, Sweep } from './sweep.ts';

const MAX_SCREENS = 80;
const MAX_PICTURE_MS = 18_000;
const MAX_PRELOAD_MS = 6_000;

/** How long one picture waits, in all, for the images, data and animations that scrolling starts. */
const LAZY_TIMEOUT_MS = 4_000;

const TILE_ENCODING = { format: 'png', isCompact: false } as const;
const AWAITED_TYPES = new Set(['XHR', 'Fetch', 'Image', 'Script', 'Stylesheet', 'Font', 'Document']);

const CLIPPED = 'The light grey part is clipped by an element around it, and no scrolling shows it.';
const UNTOLD =
  'The page got no scroll events, so what it draws only on those, such as the rows of a virtualised list, is missing. ' +
  'To see that, use browser_scroll and take the viewport.';

export class Tiles {
  readonly notes = new Set<string>();
  /** Each `to` is in the layout's coordinates. */
  readonly #tiles: Tile[] = [];
  readonly #marks = new Map<string, Mark>();
  readonly #beganAt = performance.now();
  #lazyMsLeft = LAZY_TIMEOUT_MS;
  #unloadedImages = 0;

  constructor(
    private readonly operation: PageOperation,
    private readonly page: World,
    private readonly camera: Camera,
    private readonly annotator: Annotator | undefined,
  ) {}

  /** Scrolls through without taking pictures, so that lazy content loads all at once. */
  async preload(pieces: Piece[], shots: Shot[]): Promise<void> {
    await this.#sweepEach(pieces, shots, async (sweep, part) => {
      const screens = sweep.screens(part);
      while (this.#elapsedMs < MAX_PRELOAD_MS) if ((await screens.next()).done) break;
      if (sweep.hasScrolled) await this.#awaitLazyContent(sweep);
    });
  }

  async collect(pieces: Piece[], shots: Shot[]): Promise<void> {
    const { operation, page, camera } = this;
    await this.#sweepEach(pieces, shots, async (sweep, area, piece) => {
      const settle = async () => void (this.#unloadedImages += await this.#awaitLazyContent(sweep));
      let screens = 0;
      for await (const { part, seen } of sweep.screens(area, settle)) {
        const to = moved(part, piece.origin);
        if (this.#tiles.length >= MAX_SCREENS || this.#elapsedMs > MAX_PICTURE_MS) {
          this.notes.add(`Cut: it is blank from y=${to.y}, as it takes too many screens. Ask for a smaller part.`);
          break;
        }
        const { viewport } = await operation.awaitReply(page.call('pageMetrics'));
        const used = moved(seen, viewport);
        for (const mark of (await this.annotator?.marksIn(viewport, used)) ?? [])
          this.#marks.set(mark.label, { ...mark, ...moved(moved(mark, used, -1), to) });
        const data = await camera.take({ ...viewport, scale: 1 }, viewport, TILE_ENCODING, { used });
        this.#tiles.push({ data, from: seen, to });
        screens += 1;
      }
      if (sweep.isClipped) this.notes.add(CLIPPED);
      if (screens > 1 && (await operation.awaitReply(listensForScrolling(piece)))) this.notes.add(UNTOLD);
    });
    if (this.#unloadedImages) this.notes.add(`${count(this.#unloadedImages, 'image')} had not loaded yet.`);
  }

  async join(shot: Shot, { format }: Encoding): Promise<string> {
    const scaled = (length: number) => Math.round(length * shot.scale);
    const inShot = (box: Box) =>
      boxAround(cornersOf(moved(box, shot, -1)).map(({ x, y }) => ({ x: scaled(x), y: scaled(y) })));
    const tiles = this.#tiles
      .filter(({ to }) => intersection(to, shot))
      .map((each) => ({ ...each, to: inShot(each.to) }));
    const [width, height] = [Math.max(1, scaled(shot.width)), Math.max(1, scaled(shot.height))];
    const { operation, page } = this;
    const joined = await operation.work(page, () => page.call('stitch', width, height, tiles, `image/${format}`));
    return drawOn(operation, page, joined, format, shot, { marks: [...this.#marks.values()], covers: [] });
  }

  get #elapsedMs(): number {
    return performance.now() - this.#beganAt;
  }

  async #sweepEach(pieces: Piece[], shots: Shot[], use: (sweep: Sweep, part: Box, piece: Piece) => Promise<void>) {
    const area = boxAround(shots.flatMap(cornersOf));
    for (const piece of pieces) {
      const part = intersection(piece.part, moved(area, piece.origin, -1));
      if (part) await Sweep.over(this.operation, piece.world, piece.subject, (sweep) => use(sweep, part, piece));
    }
  }

  /** Returns how many images in view have not loaded in time. */
  async #awaitLazyContent({ worlds: [world = this.page] }: Sweep): Promise<number> {
    const { operation } = this;
    const { network } = operation.tab;
    const giveUpAt = performance.now() + this.#lazyMsLeft;
    const leftMs = () => (this.#lazyMsLeft = Math.max(0, giveUpAt - performance.now()));
    const isLoading = () =>
      network.open.some(
        (each) => each.beganAt > this.#beganAt && AWAITED_TYPES.has(each.type) && !network.isBackground(each),
      );
    if (isLoading()) {
      await operation.until(() => !isLoading(), leftMs());
      await operation.awaitReply(world.call('afterScrolling'));
    }
    const unloaded = await operation.work(world, () => world.call('imagesInView', leftMs()));
    if (leftMs() > 0) await operation.awaitReply(world.call('animationsEnd'));
    leftMs();
    return unloaded;
  }
}

/** Whether the page's own scripts listen for the scrolling that a sweep has hidden from them. */
async function listensForScrolling({ world }: Piece): Promise<boolean> {
  const listensOn = async (objectId: string) => {
    const { listeners } = await world.session.send('DOMDebugger.getEventListeners', { objectId });
    return listeners.some(({ type }) => type === 'scroll');
  };
  const listensAt = async (expression: string) => {
    const { result } = await world.session.send('Runtime.evaluate', {
      expression,
      uniqueContextId: world.frame.contextId,
    });
    if (!result.objectId) return false;
    const listens = listensOn(result.objectId);
    world.session.sendMayFail('Runtime.releaseObject', { objectId: result.objectId });
    return listens;
  };
  const { panels, hasRoot } = await world.call('sweptScrollers');
  const asked = [
    ...panels.map((id) => world.withPageHandle(id, listensOn)),
    ...(hasRoot ? ['window', 'document'].map(listensAt) : []),
  ];
  return (await Promise.all(asked.map(optional))).some(Boolean);
}
