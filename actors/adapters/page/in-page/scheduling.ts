// A document numbers its timers and its animation frames in sequence, across worlds. So a gap between two numbers
// that we draw tells how many the page has asked for meanwhile, without touching anything that the page can see.

/** Animation frames do not run in a cross-site frame that is out of view. */
const FRAME_TIMEOUT_MS = 100;

const SHORT_ANIMATION_MS = 500;
const LULL_TIMEOUT_MS = 10;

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
    // A timer would be refused, with an error in the console, where the page may run no scripts.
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

/** Waits for the short animations that are running, and tells whether there were any. */
export async function animationsEnd(): Promise<boolean> {
  const isShort = ({ playState, effect }: Animation) =>
    playState === 'running' && Number(effect?.getComputedTiming().endTime) <= SHORT_ANIMATION_MS;
  const giveUpAt = performance.now() + SHORT_ANIMATION_MS;
  if (!document.getAnimations().some(isShort)) return false;
  while (document.getAnimations().some(isShort) && performance.now() < giveUpAt) await nextFrame();
  // A library often learns of the end from a timer of its own.
  await nextFrame();
  return true;
}

/** Resolves once the page has nothing else to do, its due timers included, or soon if it always has. */
export function nextLull(): Promise<void> {
  return new Promise((resolve) => {
    void scheduler.postTask(resolve, { priority: 'background' });
    void scheduler.postTask(resolve, { delay: LULL_TIMEOUT_MS });
  });
}
