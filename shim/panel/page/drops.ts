import { errorMessageOf } from '../common/format.ts';
import type { Shell } from '../common/shell.ts';
import type { Point } from './pointer.ts';
import { droppedFiles, upload, type Chosen } from './uploads.ts';

/** Copies the files that are dropped on the view, and drops them on the page at the same point. */
export function followDrops(view: HTMLElement, shell: Shell, locate: (event: DragEvent) => Point | undefined): void {
  const hasFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes('Files');
  const over = (event: DragEvent) => {
    if (!hasFiles(event) || !event.dataTransfer) return;
    // Otherwise the person's browser opens the file in place of the app.
    event.preventDefault();
    event.stopPropagation();
    const isOnPage = locate(event) !== undefined;
    event.dataTransfer.dropEffect = isOnPage ? 'copy' : 'none';
    view.classList.toggle('dropping', isOnPage);
  };
  view.addEventListener('dragenter', over);
  view.addEventListener('dragover', over);
  view.addEventListener('dragleave', () => view.classList.remove('dropping'));
  view.addEventListener('drop', (event) => {
    view.classList.remove('dropping');
    if (!hasFiles(event) || !event.dataTransfer) return;
    event.preventDefault();
    event.stopPropagation();
    const at = locate(event);
    if (at) void send(shell, droppedFiles(event.dataTransfer), at);
  });
}

async function send({ gateway, notices }: Shell, chosen: Promise<Chosen[]>, at: Point): Promise<void> {
  const { id: tab = '', url } = gateway.tab ?? {};
  const stop = new AbortController();
  const cancel = { label: 'Cancel', run: () => stop.abort() };
  try {
    const onProgress = (label: string) => notices.show(label, cancel);
    const uploads = await upload(gateway, await chosen, { signal: stop.signal, onProgress });
    if (gateway.tab?.id !== tab || gateway.tab.url !== url)
      return notices.show('The page changed while the files were on their way. Drop them again.');
    notices.hide();
    gateway.send({ type: 'drop', tab, ...at, uploads });
  } catch (error) {
    if (!stop.signal.aborted) notices.show(errorMessageOf(error));
  }
}
