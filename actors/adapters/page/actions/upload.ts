import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { Action } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import { withListeners } from '../snapshot/listeners.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, NotActionable, targetOf, withElement, type Located } from '../tab/locate.ts';
import { clickAction, PLAIN_CLICK } from './mouse.ts';
import { pressOn, actionablePoint } from './actionability.ts';

const CHOOSER_TIMEOUT_MS = 2_000;

/** The drag operation that a file manager offers. */
const COPY = 1;

export async function upload(operation: PageOperation, { selector, paths }: PageArgs<'upload'>): Promise<ToolOutput> {
  const files: string[] = [];
  for (const path of paths) {
    const file = await operation.wait(operation.files.read(path));
    files.push(await operation.wait(operation.tab.browser.files.putUpload(file.path, file.bytes)));
  }
  const names = files.map((file) => file.split(/[/\\]/).pop() ?? '');
  return withElement(operation, selector, async (element) => {
    const { world } = element;
    const label = labelOf(operation, element);
    const target = targetOf(operation, element);
    const input = await operation.awaitReply(world.call('fileInputOf', element.id));
    if (input?.disabled) throw new NotActionable(`${label} is disabled. Do what enables it first.`);
    if (!input && (await operation.work(world, () => withListeners(world, () => world.call('takesDrops', element.id)))))
      return dropOn(operation, element, files, { verb: 'dropFiles', files: names, target });
    const { watch, chooser } = input
      ? { watch: await Watch.begin(operation, world) }
      : await openChooser(operation, element);
    if (files.length > 1 && !(input?.multiple ?? chooser?.isMultiple))
      throw new PortholeError('INVALID_ARGUMENT', `${label} takes one file. Give one path.`);
    operation.action = { verb: 'upload', files: names, target };
    if (chooser)
      await operation.awaitReply(
        (operation.tab.frames.get(chooser.frameId) ?? world.frame).session.send('DOM.setFileInputFiles', {
          files,
          backendNodeId: chooser.backendNodeId,
        }),
      );
    else if (input)
      await operation.awaitReply(
        world.withHandle(input.id, (objectId) => world.session.send('DOM.setFileInputFiles', { files, objectId })),
      );
    return reportEffect(operation, watch, () => matchNote(element));
  });
}

async function dropOn(
  operation: PageOperation,
  element: Located,
  files: string[],
  action: Action,
): Promise<ToolOutput> {
  const { session } = operation.tab;
  const point = await actionablePoint(operation, element, { stable: true });
  const watch = await Watch.begin(operation, element.world);
  const data = { items: [], files, dragOperationsMask: COPY };
  operation.action = action;
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await operation.awaitReply(session.send('Input.dispatchDragEvent', { type, data, ...point }));
  return reportEffect(operation, watch, () => matchNote(element));
}

async function openChooser(operation: PageOperation, element: Located) {
  const label = labelOf(operation, element);
  const point = await actionablePoint(operation, element, { enabled: true, stable: true });
  const watch = await Watch.begin(operation, element.world);
  await pressOn(operation, element, point, PLAIN_CLICK, clickAction(PLAIN_CLICK, targetOf(operation, element)));
  const findChooser = () => watch.events.find((event) => event.kind === 'fileChooser');
  await operation.until(() => findChooser() !== undefined, CHOOSER_TIMEOUT_MS);
  const chooser = findChooser();
  if (!chooser?.backendNodeId) {
    const advice = 'Use the file input itself, even a hidden one: try the selector input[type=file].';
    throw new PortholeError('ELEMENT_NOT_ACTIONABLE', `${label} was clicked, but opened no file chooser. ${advice}`);
  }
  watch.markHandled(chooser);
  return { watch, chooser };
}
