// Reads a document's performance from the entries that Chromium has buffered since it began to load.
import type * as WebVitals from 'web-vitals';
import { named } from '../../in-page/on-demand.ts';
import type { Named } from '../../in-page/page-metrics.ts';
import { nextFrame } from '../../in-page/scheduling.ts';
import { descendantsOf, lineageOf } from '../../in-page/tree.ts';
import { isControl } from './content.ts';
import { postTimeout, sleep, type Loader } from './timers.ts';

export { connect } from '../../in-page/on-demand.ts';

const LONG_TASK_MS = 50;
const MAX_LONG_TASKS = 1_000;
const MAX_SLOW_EVENTS = 1_000;
const MAX_SHIFTED = 3;

/** web-vitals reports an interaction when the page is idle, or else after a second. */
const IDLE_TIMEOUT_MS = 1_100;

const BUFFERED = ['largest-contentful-paint', 'layout-shift', 'event', 'long-animation-frame'] as const;
export type Buffered = (typeof BUFFERED)[number];

export type Rating = WebVitals.Metric['rating'];

/** One run of a script, from the entry point that the browser called. */
export interface LongTask {
  durationMs: number;
  forcedLayoutMs: number;
  invoker: string;
  isWholeScript: boolean;
  url: string;
  functionName: string;
  /** The offset in the script's text, or -1. */
  position: number;
}

interface Measured {
  value: number;
  rating: Rating;
}

export interface Vitals {
  lcp?: Measured & {
    element?: Named;
    firstByteMs: number;
    resource?: { url: string; startMs: number; endMs: number };
    /** The script or style sheet that blocked rendering longest. */
    blocker?: { url: string; endMs: number };
  };
  cls?: Measured & { shifted: (Named & { byPx: number; atMs: number })[] };
  inp?: Measured & { element?: Named; event: string; delayMs: number; handlersMs: number };
  interactions: number;
  longTasks: LongTask[];
  longestRenderMs: number;
  overflowed: Buffered[];
  /** When the tab was first in the background. */
  hiddenAtMs?: number;
  loadedUrl: string;
}

const metrics: { LCP?: WebVitals.LCPMetric; CLS?: WebVitals.CLSMetric; INP?: WebVitals.INPMetric } = {};
const overflowed = new Set<Buffered>();
const longTasks: LongTask[] = [];
const slowEvents: PerformanceEventTiming[] = [];
let longestRenderMs = 0;

export function useLibrary(load: Loader<typeof WebVitals>): void {
  const { onLCP, onCLS, onINP } = load(postTimeout);
  const options = { reportAllChanges: true };
  onLCP((metric) => (metrics.LCP = metric), options);
  onCLS((metric) => (metrics.CLS = metric), options);
  onINP((metric) => (metrics.INP = metric), options);
  for (const type of BUFFERED) {
    const receive = (list: PerformanceObserverEntryList, _: unknown, buffer?: { droppedEntriesCount?: number }) => {
      if (buffer?.droppedEntriesCount) overflowed.add(type);
      for (const entry of list.getEntries()) {
        if (isLongFrame(entry)) noteLongFrame(entry);
        if (entry instanceof PerformanceEventTiming && entry.interactionId && slowEvents.push(entry) > MAX_SLOW_EVENTS)
          slowEvents.shift();
      }
    };
    new PerformanceObserver(receive).observe({ type, buffered: true });
  }
}

const isLongFrame = (entry: PerformanceEntry): entry is PerformanceLongAnimationFrameTiming =>
  entry.entryType === 'long-animation-frame';

/** Chromium attributes only the page's own scripts, so the time that Porthole's helpers take is left out. */
function noteLongFrame({ scripts, startTime, duration, styleAndLayoutStart }: PerformanceLongAnimationFrameTiming) {
  if (styleAndLayoutStart) longestRenderMs = Math.max(longestRenderMs, startTime + duration - styleAndLayoutStart);
  for (const script of scripts) {
    const durationMs = script.duration - script.pauseDuration;
    if (durationMs < LONG_TASK_MS) continue;
    if (longTasks.length >= MAX_LONG_TASKS) return void overflowed.add('long-animation-frame');
    longTasks.push({
      durationMs,
      forcedLayoutMs: script.forcedStyleAndLayoutDuration,
      invoker: script.invoker,
      isWholeScript: script.invokerType.endsWith('-script'),
      url: script.sourceURL,
      functionName: script.sourceFunctionName,
      position: script.sourceCharPosition,
    });
  }
}

/** Entries arrive after the frame that they measure, and web-vitals passes them on in further tasks. */
async function untilReported(): Promise<void> {
  await nextFrame();
  await nextFrame();
  for (let round = 0; round < 3; round += 1) {
    const idle = new Promise((resolve) => requestIdleCallback(resolve, { timeout: IDLE_TIMEOUT_MS / 3 }));
    await Promise.race([idle, sleep(IDLE_TIMEOUT_MS)]);
  }
}

export async function read(): Promise<Vitals> {
  await untilReported();
  const [navigation] = performance.getEntriesByType('navigation');
  const { LCP, CLS, INP } = metrics;
  return {
    lcp: LCP && lcpOf(LCP, navigation?.responseStart ?? 0),
    cls: CLS && clsOf(CLS),
    inp: INP && inpOf(INP),
    interactions: performance.interactionCount,
    longTasks,
    longestRenderMs,
    overflowed: [...overflowed],
    hiddenAtMs: performance.getEntriesByType('visibility-state').find(({ name }) => name === 'hidden')?.startTime,
    loadedUrl: navigation?.name ?? location.href,
  };
}

function lcpOf({ value, rating, entries }: WebVitals.LCPMetric, firstByteMs: number): Vitals['lcp'] {
  const entry = entries.at(-1);
  const resources = performance.getEntriesByType('resource');
  const own = resources.find(({ name }) => name === entry?.url);
  const [blocker] = resources
    .filter((each) => 'renderBlockingStatus' in each && each.renderBlockingStatus === 'blocking')
    .sort((one, other) => other.responseEnd - one.responseEnd);
  return {
    value,
    rating,
    element: named(entry?.element),
    firstByteMs,
    resource: own && { url: own.name, startMs: own.startTime, endMs: own.responseEnd },
    blocker: blocker && { url: blocker.name, endMs: blocker.responseEnd },
  };
}

function clsOf({ value, rating, entries }: WebVitals.CLSMetric): Vitals['cls'] {
  const shifted = entries
    .toSorted((one, other) => other.value - one.value)
    .flatMap(({ sources: [source], startTime }) => {
      const element = named(source?.node);
      if (!source || !element) return [];
      const { previousRect: from, currentRect: to } = source;
      return {
        ...element,
        byPx: to.height ? Math.round(Math.hypot(to.x - from.x, to.y - from.y)) : 0,
        atMs: startTime,
      };
    })
    .filter(({ id }, index, all) => all.findIndex((other) => other.id === id) === index);
  return { value, rating, shifted: shifted.slice(0, MAX_SHIFTED) };
}

function inpOf({ value, rating, entries: longest }: WebVitals.INPMetric): Vitals['inp'] {
  // web-vitals keeps an interaction's longest event, such as its `pointerdown`, but the work may be in its `click`.
  const [first] = longest;
  const related = slowEvents.filter(
    ({ interactionId, processingStart }) =>
      interactionId === first?.interactionId &&
      processingStart >= first.processingStart &&
      processingStart < first.startTime + value,
  );
  const entries = related.length ? related : longest;
  const handlingMs = (entry: PerformanceEventTiming) => entry.processingEnd - entry.processingStart;
  const target = entries.find((entry) => entry.target)?.target;
  const [slowest] = entries.toSorted((one, other) => handlingMs(other) - handlingMs(one));
  return {
    value,
    rating,
    element: named(target instanceof Element ? (lineageOf(target).find(isControl) ?? target) : target),
    event: slowest?.name ?? 'input',
    delayMs: first ? first.processingStart - first.startTime : 0,
    handlersMs: entries.reduce((sum, entry) => sum + handlingMs(entry), 0),
  };
}

/** The element that shows each address, if one does. */
export function elementsShowing(urls: string[]): (Named | null)[] {
  const media = descendantsOf(document).filter(
    (each) => each instanceof HTMLImageElement || each instanceof HTMLMediaElement,
  );
  return urls.map((url) => named(media.find(({ currentSrc }) => currentSrc === url)) ?? null);
}
