// report.md, to paste into a pull request. All that a page or an agent wrote goes in code spans, where Markdown, HTML,
// links, issue references and mentions have no effect.
import { count, oneLine } from '../../../protocol/quote.ts';
import { partsOf } from './captions.ts';
import { isTrouble, type Line } from './consequences.ts';
import { formatDuration, type Report, type ReportStep } from './report.ts';

/** GitHub takes 65,536 characters in a comment. */
const MAX_STEP_CHARS = 50_000;
const MAX_LINES_PER_STEP = 4;
const PLAIN_WORD = /^\(?(\p{L}+(['-]\p{L}+)*|\d{1,6})[),.:]{0,2}$/u;

const MARKS = { clean: '✅', problems: '⚠️', failed: '❌' };
const LABELS: Partial<Record<Line['kind'], string>> = {
  failure: '❌ ',
  problem: '⚠️ ',
  late: '⚠️ Later: ',
  page: 'Page: ',
  request: 'Request: ',
  appeared: 'Appeared: ',
};

function code(text: string): string {
  const line = oneLine(text, 300) || ' ';
  const fence = '`'.repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)));
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

const words = (text: string) =>
  oneLine(text, Infinity)
    .split(' ')
    .map((word) => (!word || PLAIN_WORD.test(word) ? word : code(word)))
    .join(' ');

/** Two code spans that touched would merge their fences, so the parts are joined by spaces. */
const sentence = (text: string) =>
  partsOf(text)
    .map((part) => (part.isQuoted ? code(part.text) : words(part.text).trim()))
    .join(' ');

function stepText({ number, by, sentence: said, lines }: ReportStep): string {
  const labelled = lines.filter(({ kind }) => LABELS[kind]);
  const shown = labelled.slice(0, MAX_LINES_PER_STEP + labelled.filter(isTrouble).length);
  const indent = ' '.repeat(`${number}. `.length);
  return [
    `${number}. ${by === 'person' ? '**The person:** ' : ''}${sentence(said)}`,
    ...shown.map(({ kind, text }) => `${indent}- ${LABELS[kind]}${code(text)}`),
  ].join('\n');
}

export function formatMarkdown({ title, verdict, steps, notes, tookMs }: Report, otherFiles: string[]): string {
  let chars = 0;
  const shown = steps.map(stepText).filter(({ length }) => (chars += length) <= MAX_STEP_CHARS);
  const left = steps.length - shown.length;
  const counts = [
    `${count(steps.length, 'step')} in ${formatDuration(tookMs)}`,
    ...verdict.counts.map(({ text }) => text),
  ];
  const paragraphs = [
    `### ${words(title)}`,
    `${MARKS[verdict.level]} **${verdict.headline}.** ${counts.join(', ')}.`,
    shown.join('\n'),
    ...(left > 0 ? [`And ${count(left, 'more step')}, which the full report has.`] : []),
    ...notes.map((note) => `> ${words(note)}`),
    `Recorded with Porthole, beside ${otherFiles.map(code).join(', ')}.`,
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
