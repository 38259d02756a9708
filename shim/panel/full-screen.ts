import { LOCKED_KEYS } from './common/shortcuts.ts';

declare global {
  interface Navigator {
    /** Only Chromium has it, and only on a secure origin. */
    readonly keyboard?: { lock(codes: string[]): Promise<void>; unlock(): void };
  }
}

/** A browser gives up its own shortcuts only to what fills the screen. */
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
