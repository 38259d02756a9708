import { PortholeError } from '../../../../protocol/errors.ts';
import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import { withListeners } from '../snapshot/listeners.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, Obstacle, withElement, type Located } from '../tab/locate.ts';
import { quote } from '../../../../protocol/quote.ts';
import { PLAIN_CLICK } from './mouse.ts';
import { pressOn, reach } from './actionability.ts';

const CHOOSER_PATIENCE_MS = 2_000;

/** The drag operation that a file manager offers. */
const COPY = 1;

export async function upload(call: PageOperation, { selector, paths }: PageArgs<'upload'>): Promise<Block[]> {
  const files: string[] = [];
  for (const path of paths) {
    const file = await call.wait(call.files.read(path));
    files.push(await call.wait(call.tab.browser.files.putUpload(file.path, file.bytes)));
  }
  const names = files.map((file) => quote(file.split(/[/\\]/).pop() ?? '', 100)).join(', ') || 'no files';
  return withElement(call, selector, async (element) => {
    const { world } = element;
    const label = labelOf(call, element);
    const input = await call.answer(world.call('fileInputOf', element.id));
    if (input?.disabled) throw new Obstacle(`${label} is disabled. Do what enables it first.`);
    if (!input && (await call.work(world, () => withListeners(world, () => world.call('takesDrops', element.id)))))
      return dropOn(call, element, files, `Dropped ${names} on ${label}`);
    const { watch, chooser } = input ? { watch: await Watch.begin(call, world) } : await openChooser(call, element);
    if (files.length > 1 && !(input?.multiple ?? chooser?.event.mode === 'selectMultiple'))
      throw new PortholeError('INVALID_ARGUMENT', `${label} takes one file. Give one path.`);
    call.done = `Gave ${names} to ${label}`;
    if (chooser)
      await call.answer(
        chooser.session.send('DOM.setFileInputFiles', { files, backendNodeId: chooser.event.backendNodeId }),
      );
    else if (input)
      await call.answer(
        world.withHandle(input.id, (objectId) => world.session.send('DOM.setFileInputFiles', { files, objectId })),
      );
    return reportEffect(call, watch, () => matchNote(element));
  });
}

async function dropOn(call: PageOperation, element: Located, files: string[], done: string): Promise<Block[]> {
  const { session } = call.tab;
  const point = await reach(call, element, { stable: true });
  const watch = await Watch.begin(call, element.world);
  const data = { items: [], files, dragOperationsMask: COPY };
  call.done = done;
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await call.answer(session.send('Input.dispatchDragEvent', { type, data, ...point }));
  return reportEffect(call, watch, () => matchNote(element));
}

async function openChooser(call: PageOperation, element: Located) {
  const label = labelOf(call, element);
  const point = await reach(call, element, { enabled: true, stable: true });
  const watch = await Watch.begin(call, element.world);
  await pressOn(call, element, point, PLAIN_CLICK, `Clicked ${label}`);
  const { happenings } = watch;
  await call.until(() => happenings.some(({ kind }) => kind === 'chooser'), CHOOSER_PATIENCE_MS);
  const chooser = happenings.find((happening) => happening.kind === 'chooser');
  if (!chooser?.event.backendNodeId) {
    const advice = 'Use the file input itself, even a hidden one: try the selector input[type=file].';
    throw new PortholeError('ELEMENT_NOT_ACTIONABLE', `${label} was clicked, but opened no file chooser. ${advice}`);
  }
  // It is being answered, so it is no news.
  happenings.splice(happenings.indexOf(chooser), 1);
  return { watch, chooser };
}
