import type { Mark } from '../in-page/annotation.ts';
import { intersection, type Box } from '../in-page/geometry.ts';
import { pageLines, renderLine, type PageLine } from '../snapshot/lines.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { World } from '../frames/world.ts';
import { fitting, sizeOf } from '../../../../protocol/paging.ts';
import { inTabViewport } from './boxes.ts';
import type { Shot } from './shots.ts';
import { moved } from './sweep.ts';

const MAX_MARKS = 300;

/** Finds the elements with a ref in each screen of a picture, and keeps their snapshot lines for its legend. */
export class Annotator {
  readonly #pictured = new Set<PageLine>();

  private constructor(
    private readonly operation: PageOperation,
    private readonly lines: PageLine[],
  ) {}

  static async of(operation: PageOperation, page: World): Promise<Annotator> {
    return new Annotator(
      operation,
      (await pageLines(operation, page)).filter(({ id }) => id),
    );
  }

  get legend(): string[] {
    const { refs } = this.operation.tab.browser;
    const legend = [...this.#pictured].map((line) => renderLine(refs, line.world, line));
    return fitting(legend, this.operation.pageSize(), sizeOf);
  }

  /** `area` and the marks are in page coordinates. */
  async marksIn(viewport: Box, area: Box): Promise<Mark[]> {
    const { operation, lines } = this;
    const worlds = [...new Set(lines.map(({ world }) => world))];
    const placing = worlds.map((world) =>
      place(
        world,
        lines.filter((line) => line.world === world),
      ),
    );
    return (await operation.awaitReply(Promise.all(placing))).flat().flatMap(({ line, box: seen }) => {
      const box = moved(seen, viewport);
      if (!intersection(box, area) || (this.#pictured.size >= MAX_MARKS && !this.#pictured.has(line))) return [];
      this.#pictured.add(line);
      return { ...box, label: operation.tab.browser.refs.show({ world: line.world, id: line.id ?? 0 }) };
    });
  }
}

async function place(world: World, lines: PageLine[]): Promise<{ line: PageLine; box: Box }[]> {
  const [boxes, { viewport }] = await Promise.all([
    world.call(
      'exposedBoxes',
      lines.map(({ id }) => id ?? 0),
    ),
    world.call('pageMetrics'),
  ]);
  // What a frame has scrolled out of view is in no picture.
  const shown = lines.flatMap((line, index) => {
    const whole = boxes[index];
    const box = whole && world.frame.parent ? intersection(whole, { ...viewport, x: 0, y: 0 }) : whole;
    return box ? { line, box } : [];
  });
  const mapped = await inTabViewport(
    world.frame,
    shown.map(({ box }) => box),
  );
  return shown.map(({ line, box }, index) => ({ line, box: mapped[index] ?? box }));
}

export function drawOn(
  operation: PageOperation,
  world: World,
  picture: string,
  format: string,
  shot: Shot,
  { marks, covers }: { marks: Mark[]; covers: Box[] },
) {
  const { scale } = shot;
  const inShot = <Part extends Box>(parts: Part[]) =>
    parts
      .filter((part) => intersection(part, shot))
      .map((part) => ({
        ...part,
        x: (part.x - shot.x) * scale,
        y: (part.y - shot.y) * scale,
        width: part.width * scale,
        height: part.height * scale,
      }));
  const [shownMarks, shownCovers] = [inShot(marks), inShot(covers)];
  if (!shownMarks.length && !shownCovers.length) return Promise.resolve(picture);
  return operation.work(world, () => world.call('drawMarks', picture, `image/${format}`, shownMarks, shownCovers));
}
