// Answers the File System Access pickers for the length of one upload. CDP can only cancel them, so they are replaced in
// the page's main world. The handles are real ones, taken from a drop that the host sends and the page does not get.

const PICKERS = ['showOpenFilePicker', 'showDirectoryPicker'] as const;

export interface PickerCall {
  takesFolder: boolean;
  multiple: boolean;
}

export interface Interception {
  /** Resolves when the page calls a picker. */
  called: Promise<PickerCall>;
  /** Resolves with the number of handles that the page got. */
  answered: Promise<number>;
  restore(): void;
}

function handleOf(item: DataTransferItem): unknown {
  const get: unknown = Reflect.get(item, 'getAsFileSystemHandle');
  return typeof get === 'function' ? Reflect.apply(get, item, []) : undefined;
}

/** Rejects as a dismissed picker does, if `signal` aborts first. */
export function droppedHandles(signal: AbortSignal): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const take = (event: DragEvent) => {
      event.preventDefault();
      event.stopImmediatePropagation();
      if (event.type === 'drop') resolve(Promise.all([...(event.dataTransfer?.items ?? [])].map(handleOf)));
    };
    for (const type of ['dragenter', 'dragover', 'drop'] as const)
      addEventListener(type, take, { capture: true, signal });
    signal.addEventListener('abort', () => reject(new DOMException('The user aborted a request.', 'AbortError')));
  });
}

export function interceptPickers(): Interception {
  const stop = new AbortController();
  let onAnswered: (count: number) => void;
  const answered = new Promise<number>((resolve) => (onAnswered = resolve));
  const called = new Promise<PickerCall>((onCalled) => {
    for (const name of PICKERS.filter((each) => each in window)) {
      const original: unknown = Reflect.get(window, name);
      const takesFolder = name === 'showDirectoryPicker';
      Reflect.set(window, name, async (options?: { multiple?: unknown }) => {
        const dropped = droppedHandles(stop.signal);
        onCalled({ takesFolder, multiple: Boolean(options?.multiple) });
        const handles = (await dropped).filter(Boolean);
        onAnswered(handles.length);
        return takesFolder ? handles[0] : handles;
      });
      stop.signal.addEventListener('abort', () => Reflect.set(window, name, original));
    }
  });
  return { called, answered, restore: () => stop.abort() };
}
