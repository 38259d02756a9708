import { elementOf, idOf } from './ids.ts';
import { descendantsOf, matches } from './tree.ts';

/** The browser lists a folder before it gives the input its files. */
const LISTING_TIMEOUT_MS = 5_000;
const MAX_ACCEPT_CHARS = 1_000;

export interface FileInput {
  multiple: boolean;
  takesFolder: boolean;
}

let given = Promise.resolve(false);

/** Resolves an element to a file input: itself, its label's control, or its only such descendant. */
export function fileInputOf(id: number): (FileInput & { id: number; disabled: boolean }) | null {
  const element = elementOf(id);
  const [only, second] = descendantsOf(element).filter((each) => matches(each, 'input[type=file]'));
  const input = element instanceof HTMLLabelElement ? element.control : only && !second ? only : element;
  const traits = input && expectFiles(input);
  return traits && { ...traits, id: idOf(input), disabled: matches(input, ':disabled') };
}

/** Describes a file input, which need not be in the document, and starts the wait of `wereFilesGiven`. */
export function expectFiles(input: Node): FileInput | null {
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return null;
  if (input.webkitdirectory)
    given = new Promise((resolve) => {
      const signal = AbortSignal.timeout(LISTING_TIMEOUT_MS);
      for (const type of ['input', 'cancel']) input.addEventListener(type, () => resolve(true), { signal });
      signal.addEventListener('abort', () => resolve(false));
    });
  return { multiple: input.multiple, takesFolder: input.webkitdirectory };
}

export const wereFilesGiven = (): Promise<boolean> => given;

/** What the person's own chooser should offer for an input, which need not be in the document. */
export function chooserFor(input: Node): (FileInput & { accept: string }) | null {
  if (!(input instanceof HTMLInputElement)) return null;
  return {
    multiple: input.multiple,
    takesFolder: input.webkitdirectory,
    accept: input.accept.slice(0, MAX_ACCEPT_CHARS),
  };
}

export const cancelChooser = (input: Node): void => void input.dispatchEvent(new Event('cancel', { bubbles: true }));

let dragOver: Event | undefined;
const keepDragOver = (event: Event) => event.isTrusted && (dragOver = event);

export function watchDrag(): void {
  dragOver = undefined;
  addEventListener('dragover', keepDragOver, true);
}

/** Whether files would be taken where the drag is. Anywhere else, a drop makes Chromium open the file in place of the page. */
export function isDragAccepted(id: number): boolean {
  return dragOver !== undefined && (dragOver.defaultPrevented || matches(elementOf(id), 'input[type=file]:enabled'));
}
