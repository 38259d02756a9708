/** Calls `react` when `signal` aborts, or now if it already has. Returns a function that removes the listener. */
export function onAbort(signal: AbortSignal | undefined, react: (reason: Error) => void): () => void {
  const listener = () => react(signal?.reason instanceof Error ? signal.reason : new Error(String(signal?.reason)));
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return () => signal?.removeEventListener('abort', listener);
}

/** Rejects when `signal` aborts. `work` itself is not cancelled. */
export function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, reject);
    work.then(resolve, reject).finally(stopListening).catch(reject);
  });
}

/** A rejection handler for a failure that is reported elsewhere, or that no caller can act on. */
export const ignore = (): undefined => undefined;
