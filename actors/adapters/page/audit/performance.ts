import { count } from '../../../../protocol/quote.ts';
import { OnDemand } from '../frames/on-demand.ts';
import type { Named } from '../in-page/page-metrics.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { duration, shortAddress } from './figures.ts';
import type { Finding, Outcome } from './finding.ts';
import type * as inPage from './in-page/vitals.ts';
import type { Buffered, Rating, Vitals } from './in-page/vitals.ts';
import script from './in-page/vitals.ts?script';
import { longTaskFindings } from './long-tasks.ts';
import { checkRequests } from './requests.ts';

const vitals = new OnDemand<typeof inPage>(script, { file: 'web-vitals/web-vitals.iife.js', global: 'webVitals' });

/** Apart from the first, Chromium buffers only interactions that take this long. */
const MIN_BUFFERED_INTERACTION_MS = 104;

const SLOW_RENDER_MS = 500;

const FIGURES: Record<Buffered, string> = {
  'largest-contentful-paint': 'LCP',
  'layout-shift': 'CLS',
  event: 'INP',
  'long-animation-frame': 'long tasks',
};

type Label = (element: Named | undefined) => string;

export async function checkPerformance(operation: PageOperation): Promise<Outcome> {
  const { tab } = operation;
  const world = await operation.world();
  const read = await operation.work(world, () => vitals.call(world, 'read'));
  const label: Label = (element) => (element ? labelOf(operation, { world, ...element }) : 'an element that has gone');
  const requests = await checkRequests(tab, async (urls) => {
    const elements = await operation.work(world, () => vitals.call(world, 'elementsShowing', urls));
    return elements.map((element) => (element ? label(element) : undefined));
  });
  return {
    findings: [
      ...lcpFindings(tab, read, label),
      ...inpFindings(read, label),
      ...clsFindings(read, label),
      ...(await operation.wait(longTaskFindings(tab, read.longTasks))),
      ...renderFindings(read),
      ...requests.findings,
    ],
    notes: [figuresOf(read), ...requests.notes, ...caveatsOf(tab, read)],
  };
}

export function figuresOf({ lcp, cls, inp, interactions, longTasks, hiddenAtMs }: Vitals): string {
  const unknown = `unknown (${hiddenAtMs === undefined ? 'no content was painted yet, or before the first input' : 'loaded in a background tab'})`;
  const isExact = inp && (inp.value >= MIN_BUFFERED_INTERACTION_MS || interactions <= 1);
  const bound = interactions ? `under ${MIN_BUFFERED_INTERACTION_MS} ms` : 'unknown (no interaction yet)';
  return `LCP ${lcp ? duration(lcp.value) : unknown}, CLS ${cls ? cls.value.toFixed(3) : 'unknown'}, INP ${isExact ? duration(inp.value) : bound}, ${count(longTasks.length, 'long task')} in scripts.`;
}

/** What the figures do not cover, or what has distorted them. */
function caveatsOf(tab: Tab, { overflowed, hiddenAtMs, lcp, loadedUrl }: Vitals): string[] {
  const { main } = tab.frames;
  const withoutHash = (url: string) => url.replace(/#.*/, '');
  const { network, cpu = 1 } = tab.emulation.current;
  const throttling = [network && `network ${network}`, cpu > 1 && `CPU ${cpu}x`].filter(Boolean).join(', ');
  const caveats = [
    throttling !== '' && `Throttling is on (${throttling}), and slowed only what happened after it was set.`,
    main.stage !== 'load' && 'The page is still loading, so the figures may grow.',
    overflowed.length > 0 &&
      `Chromium's buffer overflowed, so ${overflowed.map((type) => FIGURES[type]).join(' and ')} may be too low. Reload, and audit sooner.`,
    lcp && hiddenAtMs !== undefined && `The tab went to the background at ${duration(hiddenAtMs)}, which ends LCP.`,
    withoutHash(loadedUrl) !== withoutHash(main.url) &&
      `The figures count from the load of ${shortAddress(tab, loadedUrl)}. Reload to time this route.`,
    tab.log.since(0, 'paused').some(({ at }) => at > main.committedAt) &&
      'The page was paused while idle, which lengthens any time that spans the pause.',
  ];
  return caveats.filter((caveat) => typeof caveat === 'string');
}

const severityOf = (rating: Rating) => (rating === 'poor' ? 'critical' : 'serious');

/** The advice for whichever phase took longest. */
const worstOf = (phases: [ms: number, fix: string][]) =>
  phases.reduce((worst, each) => (each[0] > worst[0] ? each : worst))[1];

function lcpFindings(tab: Tab, { lcp }: Vitals, label: Label): Finding[] {
  if (!lcp || lcp.rating === 'good') return [];
  const { value, firstByteMs, resource, blocker } = lcp;
  const { startMs, endMs } = resource ?? { startMs: firstByteMs, endMs: firstByteMs };
  const blockedMs = Math.max(0, Math.min(blocker?.endMs ?? 0, value) - endMs);
  const timeline = [
    `first byte at ${duration(firstByteMs)}`,
    resource && `${shortAddress(tab, resource.url)} loaded from ${duration(startMs)} to ${duration(endMs)}`,
    blocker && blockedMs > 0 && `${shortAddress(tab, blocker.url)} blocked rendering until ${duration(blocker.endMs)}`,
  ];
  const fix = worstOf([
    [firstByteMs, 'Make the server answer sooner, or cache the page.'],
    [startMs - firstByteMs, 'Request the image sooner: put it in the HTML or preload it, and do not load it lazily.'],
    [endMs - startMs, 'Make the image smaller, or serve it faster.'],
    [blockedMs, 'Defer, inline or speed up what blocks rendering.'],
    [
      value - endMs - blockedMs,
      'Send this content in the HTML, or shorten the scripts and requests that it waits for.',
    ],
  ]);
  const places = [`${label(lcp.element)}: ${timeline.filter(Boolean).join(', ')}`];
  return [
    { severity: severityOf(lcp.rating), problem: `LCP is ${duration(value)} (good is up to 2.5 s)`, fix, places },
  ];
}

function inpFindings({ inp }: Vitals, label: Label): Finding[] {
  if (!inp || inp.rating === 'good') return [];
  const { value, event, delayMs, handlersMs } = inp;
  const paintMs = Math.max(0, value - delayMs - handlersMs);
  const fix = worstOf([
    [delayMs, 'Shorten the long tasks that the input had to wait for.'],
    [handlersMs, 'Show a response first, and do the rest of the work after a yield.'],
    [paintMs, 'Change less of the page at once.'],
  ]);
  const phases = `waited ${duration(delayMs)}, handlers ${duration(handlersMs)}, paint ${duration(paintMs)}`;
  const places = [`${label(inp.element)}: ${event} ${phases}`];
  return [
    { severity: severityOf(inp.rating), problem: `INP is ${duration(value)} (good is up to 200 ms)`, fix, places },
  ];
}

function clsFindings({ cls }: Vitals, label: Label): Finding[] {
  if (!cls || cls.rating === 'good') return [];
  return [
    {
      severity: severityOf(cls.rating),
      problem: `CLS is ${cls.value.toFixed(3)} (good is up to 0.1)`,
      fix: 'Reserve space for what appears before these: width and height on images, min-height on late content.',
      places: cls.shifted.map(
        (each) => `${label(each)}: moved ${each.byPx ? `${each.byPx} px` : 'out of view'} at ${duration(each.atMs)}`,
      ),
    },
  ];
}

function renderFindings({ longestRenderMs }: Vitals): Finding[] {
  if (longestRenderMs < SLOW_RENDER_MS) return [];
  const problem = `Style, layout and paint took ${duration(longestRenderMs)} in one frame`;
  return [{ severity: 'moderate', problem, fix: 'Draw fewer elements, or use content-visibility: auto.', places: [] }];
}
