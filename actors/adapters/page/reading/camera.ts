// Takes a picture of what is in the viewport now. Every screenshot is made of these, so each has its secrets covered.
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { World } from '../frames/world.ts';
import type { Mark } from '../in-page/annotation.ts';
import { intersection, type Box } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import { drawOn } from './annotations.ts';
import { coversFor } from './covers.ts';
import type { Shot } from './shots.ts';

export interface Encoding {
  format: Exclude<PageArgs<'screenshot'>['format'], 'pdf' | undefined>;
  /** Spend time on a smaller file. */
  isCompact: boolean;
}

export class Camera {
  hasCovered = false;

  constructor(
    private readonly operation: PageOperation,
    private readonly page: World,
  ) {}

  /** `shot` must lie in `viewport`. `used` is the part of it that the final picture will have. */
  async take(
    shot: Shot,
    viewport: Box,
    encoding: Encoding,
    { used = shot, marks = [] }: { used?: Box; marks?: Mark[] },
  ): Promise<string> {
    const { operation, page } = this;
    const before = await coversFor(operation, page);
    const data = await operation.work(page, () => this.#capture(shot, viewport, encoding));
    // The page may move, or the person type, while the picture is taken.
    const mayShowSecret = before.length > 0 || operation.tab.browser.secrets.values.length > 0;
    const covers = [...before, ...(mayShowSecret ? await coversFor(operation, page) : [])];
    this.hasCovered ||= covers.some((cover) => intersection(cover, used));
    return drawOn(operation, page, data, encoding.format, shot, { marks, covers });
  }

  async #capture(shot: Shot, viewport: Box, { format, isCompact }: Encoding): Promise<string> {
    const { session, emulation, browser, clippedShots } = this.operation.tab;
    const ratio = browser.isOwnBrowser ? await this.page.call('pixelRatio') : emulation.pixelRatio;
    const scale = shot.scale / ratio;
    // A clip makes Chromium lay the page out again, which the plain viewport has no need of.
    const isViewport = scale === 1 && shot.width === emulation.current.width && shot.height === viewport.height;
    const taking = emulation.screenshot(session, {
      format,
      quality: format === 'png' ? undefined : 80,
      clip: isViewport ? undefined : { ...shot, scale },
      optimizeForSpeed: !isCompact,
    });
    if (isViewport) return (await taking).data;
    clippedShots.begun += 1;
    clippedShots.running += 1;
    return (await taking.finally(() => (clippedShots.running -= 1))).data;
  }
}
