// Timer and animation frame ids are sequential within a document, across worlds. So the gap between two ids that we
// request shows how many the page requested in between, without patching anything that the page can see.

/** Animation frames do not run in a cross-site frame that is out of view. */
const FRAME_TIMEOUT_MS = 100;

const SHORT_ANIMATION_MS = 500;
const IDLE_TIMEOUT_MS = 10;

const nothing = () => undefined;

let ownTimers = 0;
let ownFrames = 0;

export interface Scheduled {
  timers: number;
  frames: number;
}

/** How many timers and animation frames the page has asked for so far. */
export function scheduledSoFar(): Scheduled {
  const timer = window.setTimeout(nothing);
  const frame = requestAnimationFrame(nothing);
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  return { timers: timer - (ownTimers += 1), frames: frame - (ownFrames += 1) };
}

export function nextFrame(): Promise<void> {
  ownFrames += 1;
  return new Promise((resolve) => {
    // `setTimeout` is blocked, with a console error, in a sandboxed frame that may not run scripts.
    void scheduler.postTask(resolve, { delay: FRAME_TIMEOUT_MS });
    requestAnimationFrame(() => resolve());
  });
}

/** Resolves after the tasks that are queued now, such as a framework's pending render. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** Waits for running short animations to end. Returns whether there were any. */
export async function animationsEnd(): Promise<boolean> {
  const isShort = ({ playState, effect }: Animation) =>
    playState === 'running' && Number(effect?.getComputedTiming().endTime) <= SHORT_ANIMATION_MS;
  const deadline = performance.now() + SHORT_ANIMATION_MS;
  if (!document.getAnimations().some(isShort)) return false;
  while (document.getAnimations().some(isShort) && performance.now() < deadline) await nextFrame();
  // Libraries often detect the end with a timer of their own, so allow one more frame.
  await nextFrame();
  return true;
}

/** Resolves when the page is idle and its due timers have run, or after a short timeout if it stays busy. */
export function nextLull(): Promise<void> {
  return new Promise((resolve) => {
    void scheduler.postTask(resolve, { priority: 'background' });
    void scheduler.postTask(resolve, { delay: IDLE_TIMEOUT_MS });
  });
}
