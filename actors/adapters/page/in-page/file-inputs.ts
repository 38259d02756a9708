import { elementOf, idOf } from './ids.ts';
import { descendantsOf, matches } from './tree.ts';

/** The browser lists a folder before it gives the input its files. */
const LISTING_TIMEOUT_MS = 5_000;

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
