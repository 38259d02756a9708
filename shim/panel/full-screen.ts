import { LOCKED_KEYS } from './common/shortcuts.ts';

declare global {
  interface Navigator {
    /** The Keyboard Lock API exists only in Chromium, and only on a secure origin. */
    readonly keyboard?: { lock(codes: string[]): Promise<void>; unlock(): void };
  }
}

/** Keyboard Lock, which captures the browser's own shortcuts, works only in full screen. */
export async function toggleFullScreen(element: HTMLElement): Promise<void> {
  if (document.fullscreenElement) return document.exitFullscreen();
  await element.requestFullscreen();
  element.addEventListener('fullscreenchange', function unlock() {
    if (document.fullscreenElement) return;
    element.removeEventListener('fullscreenchange', unlock);
    navigator.keyboard?.unlock();
  });
  await navigator.keyboard?.lock(LOCKED_KEYS);
}
