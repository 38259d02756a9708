// A report in brief, for the agent: it may not have seen the person's steps, and it needs their numbers for `from`.
import { clip, count } from '../../../protocol/quote.ts';
import { isTrouble } from './consequences.ts';
import type { Report, ReportStep } from './report.ts';

const MAX_CHARS = 8_000;
const MAX_LINES_PER_STEP = 3;
const MAX_LINE_CHARS = 240;
const PREFIXES = {
  failure: 'Failed: ',
  late: 'Later: ',
  request: 'Request: ',
  page: 'Page: ',
  appeared: '+ ',
  changed: '~ ',
  went: '- ',
  problem: '',
  event: '',
};

function stepText({ number, by, sentence, lines }: ReportStep): string {
  // The agent has been told what its own steps caused.
  const shown = (by === 'person' ? lines : lines.filter(isTrouble)).slice(0, MAX_LINES_PER_STEP);
  return [
    `${number}. ${by === 'agent' ? '' : `(${by}) `}${sentence}`,
    ...shown.map(({ kind, text }) => `   ${PREFIXES[kind]}${clip(text, MAX_LINE_CHARS)}`),
  ].join('\n');
}

export function formatSummary({ verdict, steps, notes }: Report): string[] {
  let chars = 0;
  const shown = steps.map(stepText).filter(({ length }, index) => (chars += length) <= MAX_CHARS || index === 0);
  const next = steps[shown.length];
  const more = `And ${count(steps.length - shown.length, 'more step')}: use the action status with from: ${next?.number}.`;
  const counts = [count(steps.length, 'step'), ...verdict.counts.map(({ text }) => text)];
  return [`${verdict.headline}: ${counts.join(', ')}.`, ...shown, ...(next ? [more] : []), ...notes];
}
