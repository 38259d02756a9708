/** Calls `react` when `signal` aborts, or now if it has. Gives a function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, react: (reason: Error) => void): () => void {
  const listener = () => react(signal?.reason instanceof Error ? signal.reason : new Error(String(signal?.reason)));
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return () => signal?.removeEventListener('abort', listener);
}

/** Stops waiting for `work`, which itself goes on, when `signal` aborts. */
export function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, reject);
    work.then(resolve, reject).finally(stopListening).catch(reject);
  });
}

/** For a promise whose failure somebody else reports, or that nobody can act on. */
export const ignore = (): undefined => undefined;
