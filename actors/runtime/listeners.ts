import { onAbort } from '../../protocol/abort.ts';

/** Subscribes a listener, and returns the function that unsubscribes it. */
export type Watch<Args extends unknown[] = []> = (listener: (...args: Args) => void) => () => void;

/** The listeners of one typed event. */
export class Listeners<Args extends unknown[] = []> {
  readonly #all = new Set<(...args: Args) => void>();

  readonly watch: Watch<Args> = (listener) => {
    this.#all.add(listener);
    return () => this.#all.delete(listener);
  };

  readonly emit = (...args: Args): void => {
    for (const listener of this.#all) listener(...args);
  };
}

/** Resolves once `holds` is true, checking now and at each change. Rejects when `signal` aborts. */
export function until(changes: { watch: Watch }, holds: () => boolean, signal: AbortSignal): Promise<void> {
  const stops: (() => void)[] = [];
  return new Promise<void>((resolve, reject) => {
    const check = () => (holds() ? resolve() : undefined);
    check();
    stops.push(changes.watch(check), onAbort(signal, reject));
  }).finally(() => stops.forEach((stop) => stop()));
}
