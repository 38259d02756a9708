// Makes a session's files, in memory. The caller decides where they go.
import type { Deadline } from '../../protocol/deadline.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { count, oneLine } from '../../protocol/quote.ts';
import type { Recordings } from './recordings.ts';
import { formatMarkdown } from './report/markdown.ts';
import { formatPage } from './report/page.ts';
import { reportOf, type Report, type Selection } from './report/report.ts';
import { select } from './selection.ts';
import { exportSpec } from './spec/export-spec.ts';
import { joinClips } from './video/webm.ts';

/** Below the minute after which many MCP clients give up on a call. */
const ENCODING_WAIT_MS = 30_000;
const MAX_SLUG_CHARS = 40;
const TEST_FILE = 'flow.spec.ts';

interface ExportOptions {
  session: string;
  agent: string | undefined;
  title?: string;
  from?: number;
  deadline: Deadline;
}

export interface Exported {
  /** A folder's name, which is the same each time that the same steps are saved. */
  name: string;
  /** The report comes last, so that it is written only if all that it names was. */
  files: { name: string; bytes: Uint8Array }[];
  report: Report;
  /** What the test needs, and what it lacks. */
  testNotes: string[];
  /** The numbers of the steps that came after the recording had stopped. */
  later: number[];
  /** Call once the files have been delivered. */
  noteSaved(): void;
}

const nothingToSave = (): PortholeError =>
  new PortholeError('INVALID_ARGUMENT', 'There are no steps to save yet. Open a page and act on it first.');

export async function exportSession(recordings: Recordings, options: ExportOptions): Promise<Exported> {
  const { session, agent, from, deadline } = options;
  const { deps } = recordings;
  await deadline.race(recordings.flush(session));
  const recording = recordings.of(session);
  // A wrong `from` is refused before any wait.
  select(deps.steps, session, recording, from);
  const limit = { afterMs: ENCODING_WAIT_MS * deps.timeoutFactor() };
  const film = recording && (await deadline.within(limit, (encoding) => recording.clips(encoding)));
  deadline.signal.throwIfAborted();

  const selection = select(deps.steps, session, recording, from);
  const stepCount = recording?.stepNumbers.length ?? 0;
  if (selection.listed.length === 0) throw nothingToSave();
  const clips = selection.listed.flatMap(({ step }) => film?.byStep.get(step.n) ?? []);
  const lacking = selection.listed.length - clips.length;
  const why = film?.problem?.replace(/\.$/, '') ?? 'no page could be filmed then';
  if (film && lacking > 0) selection.notes.push(`The video lacks ${count(lacking, 'step')}: ${why}.`);
  const title = options.title ?? recording?.title;
  const about = { title: title && recordings.forReaders(deps.redactor().report(title)), agent };
  const report = reportOf(recordings.forReaders(selection), about, film?.byStep);

  const video = clips.length > 0 ? await joinClips(clips) : undefined;
  const test = testOf(selection, report.title);
  const attached = [
    { name: test.name, bytes: Buffer.from(test.source) },
    ...(video ? [{ name: 'video.webm', bytes: video }] : []),
  ];
  const markdown = formatMarkdown(report, ['report.html', ...attached.map(({ name }) => name)]);
  const files = [
    ...attached,
    { name: 'report.md', bytes: Buffer.from(markdown) },
    { name: 'report.html', bytes: Buffer.from(formatPage(report, { video, test })) },
  ];
  const noteSaved = () => recording?.noteSaved(stepCount);
  return { name: folderNameOf(report), files, report, testNotes: test.notes, later: selection.later, noteSaved };
}

function testOf({ all, listed }: Selection, title: string) {
  const { source, unexported, envNames } = exportSpec(all, { title });
  const numbersByReason = new Map<string, number[]>();
  for (const { step: n, reason } of unexported) {
    const number = listed.findLast(({ step }) => step.n === n)?.number ?? [];
    numbersByReason.set(reason, (numbersByReason.get(reason) ?? []).concat(number));
  }
  const lacks = [...numbersByReason].map(([reason, numbers]) => {
    const which = numbers.length ? `step${numbers.length > 1 ? 's' : ''} ${numbers.join(', ')}` : 'a step';
    return `The test lacks ${which}. ${oneLine(reason, 400)}.`;
  });
  const needs = envNames.length ? [`The test needs ${envNames.join(', ')} in its environment.`] : [];
  return { name: TEST_FILE, source, notes: [...needs, ...lacks] };
}

function folderNameOf({ title, beganAt }: Report): string {
  const slug = Array.from(title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')).slice(0, MAX_SLUG_CHARS);
  const time = new Date(beganAt).toISOString().slice(0, 19).replaceAll(':', '').replace('T', '-');
  return `${time}-${slug.join('')}`.replace(/-+/g, '-').replace(/-$/, '');
}
