import { SINGLETON, type Runtime } from '../../runtime/runtime.ts';

/** Keeps the host from exiting for `forMs`, as a client would. Returns an idempotent function that ends the hold sooner. */
export function holdHost({ clock, events }: Pick<Runtime, 'clock' | 'events'>, forMs: number): () => void {
  let isHeld = true;
  events.send('host', SINGLETON, { type: 'client.joined' });
  const cancel = clock.after(forMs, release);
  function release(): void {
    if (!isHeld) return;
    isHeld = false;
    cancel();
    events.send('host', SINGLETON, { type: 'client.left' });
  }
  return release;
}
