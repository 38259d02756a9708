import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { World } from '../frames/world.ts';
import type { FileInput } from '../in-page/file-inputs.ts';
import type { Point } from '../in-page/geometry.ts';
import { withListeners } from '../frames/listeners.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, NotActionable, targetOf, withElement, type Located } from '../tab/locate.ts';
import { clickAction, PLAIN_CLICK } from './mouse.ts';
import { pressOn, actionablePoint } from './actionability.ts';
import { FilePickers } from './file-pickers.ts';
import { copyForUpload, type Upload } from './upload-files.ts';

const CHOOSER_TIMEOUT_MS = 2_000;

/** The drag operation that a file manager offers. */
const COPY = 1;

/** An input or a picker that is ready for files. `give` returns whether the page got them. */
interface Receiver extends FileInput {
  give(files: string[]): Promise<boolean>;
}

export async function upload(operation: PageOperation, { selector, paths }: PageArgs<'upload'>): Promise<ToolOutput> {
  const uploads: Upload[] = [];
  for (const path of paths) uploads.push(await copyForUpload(operation, path));
  return withElement(operation, selector, async (element) => {
    const watch = await deliver(operation, element, uploads, paths);
    return reportEffect(operation, watch, () => [...matchNote(element), ...uploads.flatMap(({ notes }) => notes)]);
  });
}

async function deliver(operation: PageOperation, element: Located, uploads: Upload[], paths: string[]): Promise<Watch> {
  const { world } = element;
  const input = await operation.awaitReply(world.call('fileInputOf', element.id));
  if (input?.disabled) throw new NotActionable(`${labelOf(operation, element)} is disabled. Do what enables it first.`);
  if (input) {
    const watch = await Watch.begin(operation, world, { subject: { id: input.id } });
    operation.replay.inputs = [{ kind: 'upload', through: 'input', target: watch.subject.locator, paths }];
    const set = (files: string[]) =>
      world.withHandle(input.id, (objectId) => world.session.send('DOM.setFileInputFiles', { files, objectId }));
    await giveTo(operation, element, receiverOfInput(world, input, set), uploads);
    return watch;
  }
  if (!(await operation.work(world, () => withListeners(world, () => world.call('takesDrops', element.id)))))
    return throughChooser(operation, element, uploads, paths);
  const point = await actionablePoint(operation, element, { stable: true });
  const watch = await Watch.begin(operation, world, { subject: { id: element.id } });
  operation.replay.inputs = [{ kind: 'upload', through: 'drop', ...watch.subject.spot, paths }];
  operation.action = {
    verb: 'dropFiles',
    files: uploads.map(({ name }) => name),
    target: targetOf(operation, element),
  };
  await dropAt(
    operation,
    point,
    uploads.map(({ path }) => path),
  );
  return watch;
}

const receiverOfInput = (world: World, input: FileInput, set: (files: string[]) => Promise<unknown>): Receiver => ({
  ...input,
  async give(files) {
    await set(files);
    return !input.takesFolder || !files.length || (await optional(world.call('wereFilesGiven'))) !== false;
  },
});

async function giveTo(operation: PageOperation, element: Located, receiver: Receiver, uploads: Upload[]) {
  const label = labelOf(operation, element);
  const refusal = (why: string) => new PortholeError('INVALID_ARGUMENT', `${label} ${why}`);
  if (receiver.takesFolder && (uploads.length > 1 || uploads.some(({ isFolder }) => !isFolder)))
    throw refusal('takes a folder. Give the path of one.');
  if (!receiver.takesFolder && uploads.some(({ isFolder }) => isFolder))
    throw refusal('takes files, not a folder. Give the path of each file.');
  if (uploads.length > 1 && !receiver.multiple) throw refusal('takes one file. Give one path.');
  operation.action = { verb: 'upload', files: uploads.map(({ name }) => name), target: targetOf(operation, element) };
  if (!(await operation.awaitReply(receiver.give(uploads.map(({ path }) => path)))))
    throw new PortholeError('ELEMENT_NOT_ACTIONABLE', `${label} did not receive the files. Take a browser_snapshot.`);
}

async function dropAt(operation: PageOperation, point: Point, files: string[]): Promise<void> {
  const data = { items: [], files, dragOperationsMask: COPY };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await operation.awaitReply(operation.tab.session.send('Input.dispatchDragEvent', { type, data, ...point }));
}

/** Clicks the element, and answers the file chooser or the File System Access picker that it opens. */
async function throughChooser(
  operation: PageOperation,
  element: Located,
  uploads: Upload[],
  paths: string[],
): Promise<Watch> {
  const { world } = element;
  const point = await actionablePoint(operation, element, { enabled: true, stable: true });
  const pickers = await operation.awaitReply(FilePickers.intercept(world, element.id));
  try {
    let picker: Receiver | undefined;
    void pickers.called().then((call) => {
      picker = call && { ...call, give: (files) => dropAt(operation, point, files).then(() => pickers.wasAnswered()) };
      operation.tab.changes.notify();
    });
    const watch = await Watch.begin(operation, world, { subject: { id: element.id } });
    operation.replay.inputs = [{ kind: 'upload', through: 'chooser', ...watch.subject.spot, paths }];
    await pressOn(operation, element, point, PLAIN_CLICK, clickAction(PLAIN_CLICK, targetOf(operation, element)));
    await operation.until(() => Boolean(picker ?? chooserOf(watch)), CHOOSER_TIMEOUT_MS);
    if (picker)
      operation.replay.inputs = [
        { kind: 'unexportable', reason: 'Playwright cannot answer a File System Access picker' },
      ];
    await giveTo(operation, element, picker ?? (await receiverOfChooser(operation, element, watch)), uploads);
    return watch;
  } finally {
    pickers.restore();
  }
}

const chooserOf = (watch: Watch) => watch.events.find((event) => event.kind === 'fileChooser');

async function receiverOfChooser(operation: PageOperation, element: Located, watch: Watch): Promise<Receiver> {
  const chooser = chooserOf(watch);
  const backendNodeId = chooser?.backendNodeId;
  const world = await operation.world(operation.tab.frames.get(chooser?.frameId) ?? element.world.frame);
  const input =
    backendNodeId &&
    (await operation.awaitReply(world.withNode(backendNodeId, (node) => world.call('expectFiles', node))));
  if (!chooser || !input) {
    const problem = chooser ? 'opened a picker that cannot be answered' : 'opened no file chooser';
    const advice = 'Use the file input itself, even a hidden one: try the selector input[type=file].';
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(operation, element)} was clicked, but ${problem}. ${advice}`,
    );
  }
  watch.markHandled(chooser);
  return receiverOfInput(world, input, (files) =>
    world.session.send('DOM.setFileInputFiles', { files, backendNodeId }),
  );
}
