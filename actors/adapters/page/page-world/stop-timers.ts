// Runs among the page's own scripts, because ours cannot be installed in a page that is stuck.

const MAX_STOPPED = 100_000;

/** A document numbers its timers and its animation frames in sequence. */
export function stopTimers(): void {
  const nothing = () => undefined;
  const [timer, frame] = [window.setTimeout(nothing), requestAnimationFrame(nothing)];
  for (let id = Math.max(1, timer - MAX_STOPPED); id <= timer; id += 1) clearTimeout(id);
  for (let id = Math.max(1, frame - MAX_STOPPED); id <= frame; id += 1) cancelAnimationFrame(id);
}
