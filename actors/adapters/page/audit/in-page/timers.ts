/** Stands in for `setTimeout`, which is blocked in a sandboxed document and throttled in a background tab. */
export function postTimeout(callback: () => void, delay = 0): void {
  void scheduler.postTask(callback, { delay });
}

export const sleep = (forMs: number): Promise<void> => new Promise((resolve) => postTimeout(resolve, forMs));

/** Evaluates a vendored library, with the given function as its `setTimeout`. */
export type Loader<Library> = (setTimeout: typeof postTimeout) => Library;
