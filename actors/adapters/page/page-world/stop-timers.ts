// Runs in the page's main world, because our isolated world cannot be set up in a hung page.

const MAX_STOPPED = 100_000;

/** Cancels the page's timers and animation frames. Their ids are sequential, so the latest id gives the range. */
export function stopTimers(): void {
  const nothing = () => undefined;
  const [timer, frame] = [window.setTimeout(nothing), requestAnimationFrame(nothing)];
  for (let id = Math.max(1, timer - MAX_STOPPED); id <= timer; id += 1) clearTimeout(id);
  for (let id = Math.max(1, frame - MAX_STOPPED); id <= frame; id += 1) cancelAnimationFrame(id);
}
