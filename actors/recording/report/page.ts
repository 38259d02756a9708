// report.html: one file that holds its own pictures and video, and whose policy lets it request nothing.
import { createHash } from 'node:crypto';
import { count, oneLine } from '../../../protocol/quote.ts';
import { partsOf } from './captions.ts';
import { isTrouble, type Line } from './consequences.ts';
import { Markup, markup } from './markup.ts';
import player from './player.ts?script';
import { formatDuration, type Report, type ReportStep } from './report.ts';
import { STYLES } from './styles.ts';
import type { Verdict } from './verdict.ts';

const MAX_LINKED_STEPS = 12;

interface Attachments {
  video?: Uint8Array;
  test?: { name: string; source: string; notes: string[] };
}

const LABELS: Record<Line['kind'], string> = {
  failure: 'Failed',
  problem: 'Error',
  late: 'Later',
  page: 'Page',
  request: 'Request',
  event: 'Also',
  appeared: 'Appeared',
  changed: 'Changed',
  went: 'Went',
};
const AUTHORS: Record<ReportStep['by'], string | undefined> = { agent: undefined, person: 'Person', task: 'Task' };
const ICONS: Record<Verdict['level'], string> = {
  clean: 'm7 12.5 3.5 3.5 6.5-7.5',
  problems: 'M12 6.5v7M12 17.2v.1',
  failed: 'm8 8 8 8M16 8l-8 8',
};

const hashOf = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

const POLICY = [
  "default-src 'none'",
  'img-src data:',
  'media-src blob:',
  `style-src ${hashOf(STYLES)}`,
  `script-src ${hashOf(player)}`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

const clockTime = (ms: number) => `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1_000) % 60).padStart(2, '0')}`;

export function formatPage(report: Report, { video, test }: Attachments): string {
  const { steps, notes } = report;
  const title = oneLine(report.title);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLES)}</style>
<body class="${video ? 'filmed' : 'plain'}">
<header><div><h1>${title}</h1>${facts(report)}</div>${verdictCard(report)}</header>
<main>
${video && markup`<section class="film" aria-label="Video"><video controls muted playsinline width="1280" height="776" aria-label="The steps, in order, each with its caption"></video><p>Choose a step to play it. Pauses are cut, and quick steps are slowed down.</p></section>`}
<div>
<h2>Steps</h2>
<ol class="steps">${steps.map(stepItem)}</ol>
${notes.length > 0 && markup`<h2>About this recording</h2><ul class="notes">${notes.map((note) => markup`<li>${note}</li>`)}</ul>`}
${test && testSection(test)}
</div>
</main>
<footer>Recorded with Porthole</footer>
<dialog aria-label="Picture"><form method="dialog"><p></p><button>Close</button></form></dialog>
${video && markup`<script type="video/webm">${new Markup(Buffer.from(video).toString('base64'))}</script>`}
<script>${new Markup(player)}</script>
`.source;
}

function facts({ beganAt, tookMs, steps, agent }: Report): Markup {
  const began = new Date(beganAt).toISOString();
  const byPerson = steps.filter(({ by }) => by === 'person').length;
  const authors = [byPerson < steps.length && oneLine(agent ?? 'an agent', 60), byPerson > 0 && 'the person'];
  return markup`<p class="facts"><span>${count(steps.length, 'step')} in ${formatDuration(tookMs)}, by ${authors.filter(Boolean).join(' and ')}</span>
<time datetime="${began}">${began.slice(0, 16).replace('T', ' ')} UTC</time></p>`;
}

function verdictCard({ verdict: { level, headline, counts }, steps }: Report): Markup {
  const troubled = steps.filter(({ lines }) => lines.some(isTrouble));
  const links = troubled
    .slice(0, MAX_LINKED_STEPS)
    .map(
      ({ number }, index) =>
        markup`${index > 0 && ', '}<a href="#step-${number}" aria-label="Step ${number}">${number}</a>`,
    );
  const more = troubled.length - links.length;
  const items = [
    ...counts.map(({ text, isTrouble }) => markup`<li class="${isTrouble ? 'trouble' : ''}">${text}</li>`),
    links.length > 0 &&
      markup`<li>See ${links.length > 1 ? 'steps' : 'step'} ${links}${more > 0 && ` and ${more} more`}</li>`,
  ].filter((item) => item !== false);
  return markup`<section class="verdict ${level}" aria-label="Verdict">
<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[level]}"/></svg>
<div><h2>${headline}</h2>${items.length > 0 && markup`<ul>${items}</ul>`}</div>
</section>`;
}

const withQuotes = (line: string) =>
  partsOf(line).map(({ text, isQuoted }) => (isQuoted ? markup`<q>${text}</q>` : text));

function stepItem({ number, by, sentence, tookMs, lines, picture, videoAtMs }: ReportStep): Markup {
  const state = lines.some(({ kind }) => kind === 'failure') ? 'failed' : lines.some(isTrouble) ? 'problems' : '';
  const words = withQuotes(sentence);
  const isFilmed = videoAtMs !== undefined;
  const author = AUTHORS[by];
  return markup`
<li id="step-${number}" class="${state}"${isFilmed && markup` data-at="${videoAtMs / 1_000}"`}>
<span class="number">${number}</span>
<div class="said"><h3>${isFilmed ? markup`<button class="seek" title="Play from here">${words}</button>` : words}</h3>
<p>${author && markup`<span class="author">${author}</span>`}${isFilmed && markup`<span class="at">${clockTime(videoAtMs)}</span>`}<span>took ${formatDuration(tookMs)}</span></p></div>
${picture && markup`<button class="picture"><img alt="The page after step ${number}" width="${picture.width}" height="${picture.height}" src="data:image/webp;base64,${picture.webp}"></button>`}
${lines.length > 0 && markup`<dl>${groupsOf(lines).map(group)}</dl>`}
</li>`;
}

/** Lines of one kind that follow each other share a label. */
function groupsOf(lines: Line[]): { kind: Line['kind']; texts: string[] }[] {
  const groups: ReturnType<typeof groupsOf> = [];
  for (const { kind, text } of lines) {
    const last = groups.at(-1);
    if (last?.kind === kind) last.texts.push(text);
    else groups.push({ kind, texts: [text] });
  }
  return groups;
}

const group = ({ kind, texts }: ReturnType<typeof groupsOf>[number]) =>
  markup`<div class="${kind}"><dt>${LABELS[kind]}</dt>${texts.map((text) => markup`<dd>${withQuotes(text)}</dd>`)}</div>`;

const testSection = ({ name, source, notes }: NonNullable<Attachments['test']>) =>
  markup`<h2>As a test</h2>
${notes.length > 0 && markup`<ul class="notes">${notes.map((note) => markup`<li>${note}</li>`)}</ul>`}
<details><summary><code>${name}</code>, for Playwright</summary><pre>${source}</pre></details>`;
