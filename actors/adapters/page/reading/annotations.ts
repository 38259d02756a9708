import type { Mark } from '../in-page/annotation.ts';
import { intersection, type Box } from '../in-page/geometry.ts';
import { pageLines, renderLine, type PageLine } from '../snapshot/lines.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { World } from '../frames/world.ts';
import { fitting } from '../../../../protocol/paging.ts';
import { inTabViewport } from './boxes.ts';
import type { Shot } from './screenshot.ts';

const MAX_MARKS = 300;

/** Where each element with a ref lies in these shots, and its snapshot line. */
export async function annotationsFor(operation: PageOperation, page: World, viewport: Box, shots: Shot[]) {
  const { refs } = operation.tab.browser;
  const lines = (await pageLines(operation, page)).filter(({ id }) => id);
  const worlds = [...new Set(lines.map(({ world }) => world))];
  const placed = await operation.awaitReply(
    Promise.all(
      worlds.map((world) =>
        place(
          world,
          lines.filter((line) => line.world === world),
        ),
      ),
    ),
  );
  const inPage = placed
    .flat()
    .map(({ line, box }) => ({ line, box: { ...box, x: box.x + viewport.x, y: box.y + viewport.y } }));
  const pictured = inPage.filter(({ box }) => shots.some((shot) => intersection(shot, box))).slice(0, MAX_MARKS);
  const legend = pictured.map(({ line }) => renderLine(refs, line.world, line));
  return {
    marks: pictured.map(({ line, box }) => ({ ...box, label: refs.show({ world: line.world, id: line.id ?? 0 }) })),
    legend: fitting(legend, (line) => line.length),
  };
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
