import { ignore, onAbort } from './abort.ts';
import type { Clock } from './clock.ts';

interface Deadline {
  clock: Clock;
  afterMs: number;
  cancellation: AbortSignal;
}

/** Runs `work` with a signal that aborts with the cancellation, or with `late` when the time is up. */
export async function withDeadline<Value>(
  { clock, afterMs, cancellation }: Deadline,
  late: Error | undefined,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const patience = new AbortController();
  const cancelTimer = clock.after(afterMs, () => patience.abort(late));
  const stopListening = onAbort(cancellation, (reason) => patience.abort(reason));
  try {
    return await work(patience.signal);
  } finally {
    cancelTimer();
    stopListening();
  }
}

/** Gives nothing if `wait` fails or the time is up. Only the cancellation is an error. */
export async function waitAtMost<Value>(
  deadline: Deadline,
  wait: (signal: AbortSignal) => Promise<Value>,
): Promise<Value | undefined> {
  const value = await withDeadline(deadline, undefined, wait).catch(ignore);
  deadline.cancellation.throwIfAborted();
  return value;
}
