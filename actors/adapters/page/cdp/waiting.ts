/** Settles as `work` does, or as `otherwise` does once the time is up. */
export async function within<Value, Late>(
  limitMs: number,
  work: Promise<Value>,
  otherwise: () => Late,
): Promise<Value | Late> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<void>((resolve) => (timer = setTimeout(resolve, limitMs).unref())).then(otherwise);
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Returns the value of `work`, or undefined if it fails or times out. */
export const tryWithin = <Value>(limitMs: number, work: Promise<Value>): Promise<Value | undefined> =>
  within(limitMs, work, () => undefined).catch(() => undefined);

/** A condition variable: `until` checks its predicate again at each `notify`. */
export class Condition {
  readonly #waiting = new Set<() => void>();

  readonly notify = (): void => {
    for (const check of this.#waiting) check();
  };

  /** Returns whether `holds` became true in time. */
  async until(holds: () => boolean, limitMs: number, signal: AbortSignal): Promise<boolean> {
    signal.throwIfAborted();
    if (holds()) return true;
    let check = (): void => undefined;
    const held = new Promise<void>((resolve) => {
      check = () => {
        if (signal.aborted || holds()) resolve();
      };
    });
    this.#waiting.add(check);
    signal.addEventListener('abort', check);
    const cameTrue = await within(
      limitMs,
      held.then(() => true),
      holds,
    ).finally(() => {
      this.#waiting.delete(check);
      signal.removeEventListener('abort', check);
    });
    signal.throwIfAborted();
    return cameTrue;
  }
}
