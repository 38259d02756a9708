import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

/** Marks a reset on a multiplexed channel, which has no TCP of its own. */
const RESET_CODE = 'ECONNABORTED';

/**
 * Resets the browser's connection if the server's breaks. After an ordinary close, Chromium would take a response that
 * has neither a length nor chunks for complete.
 */
export function resetWhenBroken(browser: Duplex, server: Duplex): void {
  const reset = () => {
    // The server had sent everything, and the browser may still be reading it.
    if (server.readableEnded || browser.destroyed) return;
    if (browser instanceof Socket) browser.resetAndDestroy();
    else browser.destroy(Object.assign(new Error("the server's connection broke"), { code: RESET_CODE }));
  };
  server.on('error', reset).on('close', reset);
}

/** In a VM: resets Chromium's socket when `resetWhenBroken` resets the host's end of its channel. */
export function followReset(socket: Socket, channel: Duplex): void {
  channel.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code === RESET_CODE && !socket.destroyed) socket.resetAndDestroy();
  });
}
