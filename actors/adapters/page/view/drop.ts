import type { World } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Tab } from '../tab/tab.ts';
import { elementAt } from './hit-test.ts';

/** The drag operations that a file manager offers: copy, link and move. */
const OPERATIONS = 1 | 2 | 16;

/** Drops files at a point of the viewport, if the page takes them there, and the document there is `expected`. */
export async function dropFiles(
  { session, frames }: Tab,
  at: Point,
  files: string[],
  expected?: World,
): Promise<boolean> {
  const target = await elementAt(frames.main, at);
  if (!target || (expected && target.world !== expected)) return false;
  const data = { items: [], files, dragOperationsMask: OPERATIONS };
  const drag = (type: 'dragEnter' | 'dragOver' | 'drop' | 'dragCancel') =>
    session.send('Input.dispatchDragEvent', { type, data, ...at });
  await target.world.call('watchDrag');
  await drag('dragEnter');
  // Many pages answer `dragenter` by drawing a drop zone, which gets its own `dragenter` from the next move.
  await target.world.call('nextFrame');
  await drag('dragOver');
  await drag('dragOver');
  const isAccepted = expected !== undefined || (await target.world.call('isDragAccepted', target.id));
  await drag(isAccepted ? 'drop' : 'dragCancel');
  return isAccepted;
}
