// Runs in the main world of a document that the person has pressed. For a moment after each press, a call that needs
// their clipboard or their files waits for the host. At any other time it goes to the browser, as an agent's does.
import type { Pasted } from '../../../../protocol/viewer.ts';
import { droppedHandles } from './file-pickers.ts';

export type PersonCall =
  | { kind: 'clipboard'; isTextOnly: boolean }
  | { kind: 'files'; multiple: boolean; accept: string; takesFolder: boolean }
  | { kind: 'write' };

export type Outcome =
  /** The browser handles the call. */
  | { kind: 'proceed' }
  | { kind: 'reject'; name: 'AbortError' | 'NotAllowedError' }
  | { kind: 'paste'; pasted: Pasted }
  /** The host will drop the files on the document. */
  | { kind: 'drop' };

export interface Interceptor {
  /** Resolves with the next call, or with undefined after the timeout or when another wait begins. */
  next(withinMs: number): Promise<(PersonCall & { id: number }) | undefined>;
  settle(id: number, outcome: Outcome): void;
}

interface PickerOptions {
  multiple?: unknown;
  mode?: unknown;
  types?: { accept?: Record<string, string | string[]> }[];
  excludeAcceptAllOption?: unknown;
}

type Method = (options?: PickerOptions) => unknown;

const DROP_TIMEOUT_MS = 10_000;
const MESSAGES = { AbortError: 'The user aborted a request.', NotAllowedError: 'Permission denied.' };

function itemsOf({ text, html, image }: Pasted): ClipboardItem[] {
  const parts: [string, BlobPart | undefined][] = [
    ['text/plain', text],
    ['text/html', html],
    [image?.type ?? '', image && Uint8Array.from(atob(image.base64), (character) => character.charCodeAt(0))],
  ];
  const blobs = parts.flatMap(([type, part]) => (part ? [[type, new Blob([part], { type })] as const] : []));
  return blobs.length ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
}

async function resultOf(call: PersonCall, outcome: Outcome, proceed: () => unknown): Promise<unknown> {
  switch (outcome.kind) {
    case 'proceed':
      return proceed();
    case 'reject':
      throw new DOMException(MESSAGES[outcome.name], outcome.name);
    case 'paste':
      return call.kind === 'clipboard' && call.isTextOnly ? outcome.pasted.text : itemsOf(outcome.pasted);
    case 'drop': {
      const stop = new AbortController();
      const dropped = droppedHandles(AbortSignal.any([stop.signal, AbortSignal.timeout(DROP_TIMEOUT_MS)]));
      const handles = await dropped.finally(() => stop.abort());
      return call.kind === 'files' && call.takesFolder ? handles[0] : handles;
    }
  }
}

export function interceptCalls(): Interceptor {
  let report: ((call?: PersonCall & { id: number }) => void) | undefined;
  let lastId = 0;
  const pending = new Map<number, (outcome: Outcome) => void>();

  /** A proxy keeps the method's name, length and native source text. */
  function intercept(holder: object, name: string, describe: (options?: PickerOptions) => PersonCall): void {
    const method: unknown = Reflect.get(holder, name);
    if (typeof method !== 'function') return;
    const apply = (target: Method, self: unknown, args: [PickerOptions?]) => {
      const proceed = () => target.apply(self, args);
      if (!report) return proceed();
      const [call, id] = [describe(args[0]), (lastId += 1)];
      report({ ...call, id });
      return new Promise((resolve) => pending.set(id, (outcome) => resolve(resultOf(call, outcome, proceed))));
    };
    Reflect.set(holder, name, new Proxy(method, { apply }));
  }

  if (isSecureContext) {
    intercept(Clipboard.prototype, 'readText', () => ({ kind: 'clipboard', isTextOnly: true }));
    intercept(Clipboard.prototype, 'read', () => ({ kind: 'clipboard', isTextOnly: false }));
  }
  intercept(window, 'showOpenFilePicker', (options) => {
    // Unless the page excludes it, a picker also offers all files, which an input's chooser may not.
    const types = options?.excludeAcceptAllOption ? (options.types ?? []) : [];
    const accept = types.flatMap((type) => Object.entries(type.accept ?? {}).flat(2)).join();
    return { kind: 'files', multiple: Boolean(options?.multiple), accept, takesFolder: false };
  });
  intercept(window, 'showDirectoryPicker', (options) =>
    options?.mode === 'readwrite'
      ? { kind: 'write' }
      : { kind: 'files', multiple: false, accept: '', takesFolder: true },
  );
  intercept(window, 'showSaveFilePicker', () => ({ kind: 'write' }));

  return {
    next(withinMs) {
      report?.();
      return new Promise((resolve) => {
        const timer = setTimeout(() => report?.(), withinMs);
        report = (call) => {
          clearTimeout(timer);
          report = undefined;
          resolve(call);
        };
      });
    },
    settle(id, outcome) {
      pending.get(id)?.(outcome);
      pending.delete(id);
    },
  };
}
