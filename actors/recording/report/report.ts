// A report as data. Its page, its Markdown and the agent's reply are each formatted from this.
import type { Step } from '../../../protocol/steps.ts';
import type { EncodedClip, Picture } from '../../adapters/page/video.ts';
import { sentenceOf } from './captions.ts';
import { linesOf, problemLines, type Line } from './consequences.ts';
import { verdictOf, type Verdict } from './verdict.ts';

export interface ReportStep {
  number: number;
  by: Step['by']['kind'];
  sentence: string;
  tookMs: number;
  lines: Line[];
  picture?: Picture;
  /** Where the step starts in the video. */
  videoAtMs?: number;
}

export interface Report {
  title: string;
  /** Milliseconds since 1970. */
  beganAt: number;
  tookMs: number;
  agent: string | undefined;
  verdict: Verdict;
  steps: ReportStep[];
  /** What the report lacks, and why. */
  notes: string[];
}

/** The steps to report on. */
export interface Selection {
  listed: { number: number; step: Step }[];
  /** With the steps that only looked at the page, in the order in which they began. */
  all: Step[];
  notes: string[];
}

const durationOf = ({ packets }: EncodedClip): number => packets.reduce((sum, { durationMs }) => sum + durationMs, 0);

export function reportOf(
  { listed, all, notes }: Selection,
  { title, agent }: { title: string | undefined; agent: string | undefined },
  clips: ReadonlyMap<number, EncodedClip> = new Map(),
): Report {
  const steps = listed.map(({ step }) => step);
  const numbers = new Set(steps.map(({ n }) => n));
  // What went wrong during a step that is not listed is shown at the listed step before it.
  const ownerOf = ({ n }: Step) => steps.findLast((step) => step.n < n) ?? steps[0];
  const unlisted = all.filter((step) => !numbers.has(step.n) && problemLines(step).length > 0);
  const beganAt = Math.min(...steps.map((step) => step.beganAt));
  let videoMs = 0;
  return {
    title: title ?? defaultTitle(steps),
    beganAt,
    tookMs: Math.max(...steps.map((step) => step.beganAt + step.tookMs)) - beganAt,
    agent,
    verdict: verdictOf(steps, all),
    notes,
    steps: listed.map(({ number, step }) => {
      const clip = clips.get(step.n);
      const videoAtMs = clip && videoMs;
      if (clip) videoMs += durationOf(clip);
      const lines = [...linesOf(step), ...unlisted.filter((each) => ownerOf(each) === step).flatMap(problemLines)];
      const { by, tookMs } = step;
      return { number, by: by.kind, sentence: sentenceOf(step), tookMs, lines, picture: clip?.picture, videoAtMs };
    }),
  };
}

function defaultTitle(steps: Step[]): string {
  const titles = steps.flatMap(({ effect }) =>
    effect?.destination?.kind === 'loaded' ? effect.destination.title : [],
  );
  return titles.find(Boolean)?.slice(0, 200) ?? 'Browser session';
}

export function formatDuration(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1_000);
  return seconds < 60 ? `${(ms / 1_000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
