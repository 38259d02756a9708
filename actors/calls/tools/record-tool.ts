import { PortholeError, toPortholeError } from '../../../protocol/errors.ts';
import { count, oneLine } from '../../../protocol/quote.ts';
import { text, type ToolOutput } from '../../../protocol/result.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { exportSession, type Exported } from '../../recording/export.ts';
import { LIMITS } from '../../recording/recording.ts';
import { reportOf } from '../../recording/report/report.ts';
import { formatSummary } from '../../recording/report/summary.ts';
import { select } from '../../recording/selection.ts';
import type { Call } from '../context/call.ts';

type Args = WorkspaceArgs<'record'>;

const DEFAULT_FOLDER = 'porthole-recordings';
const SAVE_ARGUMENTS = ['path', 'from', 'overwrite'] as const;

export async function record(args: Args, call: Call): Promise<ToolOutput> {
  const lines = await { start, save, stop, status }[args.action](args, call);
  return { content: [text(lines.join('\n'))] };
}

/** An argument that was ignored would pass for one that had its effect. */
function refuseSaveArguments(args: Args): void {
  const given = SAVE_ARGUMENTS.filter(
    (name) => args[name] !== undefined && (name !== 'from' || args.action !== 'status'),
  );
  if (given.length === 0) return;
  const problem = `Only the action save takes ${given.join(' and ')}, so nothing was done.`;
  throw new PortholeError('INVALID_ARGUMENT', `${problem} Call ${args.action} without, and then save.`);
}

async function start(args: Args, { workspace: { recordings }, session }: Call): Promise<string[]> {
  refuseSaveArguments(args);
  const unsaved = recordings.of(session)?.unsavedSteps;
  await (
    await recordings.start(session, args.title)
  ).pictureTaken;
  return [
    `Recording, for up to ${LIMITS.minutes} minutes. Your steps, and the person's in your tabs, get a picture each and go in a video. Nothing is written until you save.`,
    ...(unsaved ? [`The earlier recording is gone, with ${count(unsaved, 'unsaved step')}.`] : []),
  ];
}

async function stop(args: Args, call: Call): Promise<string[]> {
  refuseSaveArguments(args);
  const { recordings } = call.workspace;
  if (!recordings.of(call.session))
    throw new PortholeError('INVALID_ARGUMENT', 'No recording has been started. The action save works without one.');
  await call.deadline.race(recordings.stop(call.session));
  return status(args, call);
}

async function status(args: Args, { workspace, session, deadline }: Call): Promise<string[]> {
  refuseSaveArguments(args);
  await deadline.race(workspace.recordings.flush(session));
  const recording = workspace.recordings.of(session);
  recording?.takeNotice();
  const selection = select(workspace.steps, session, recording, args.from);
  const kept = recording?.unsavedSteps ? 'Save within an hour to keep it.' : '';
  const state = !recording
    ? 'Not recording. The action save would write these steps without pictures or video.'
    : recording.isRunning
      ? 'Recording.'
      : `The recording has stopped. ${kept}`.trim();
  const summary = selection.listed.length
    ? formatSummary(reportOf(selection, { title: undefined, agent: undefined }))
    : ['There are no steps yet.', ...selection.notes];
  return [state, ...summary, ...laterLines(selection.later)];
}

async function save({ title, path, from, overwrite }: Args, call: Call): Promise<string[]> {
  const { workspace, session, deadline } = call;
  const { agent } = workspace.sessions.get(session) ?? {};
  if (path && /\.(html|md|webm|ts|zip)$/i.test(path))
    throw new PortholeError('INVALID_ARGUMENT', 'path names a folder for several files. Give one such as "proof".');
  const exported = await exportSession(workspace.recordings, { session, agent, title, from, deadline });
  const folder = await write(exported, path ?? `${DEFAULT_FOLDER}/${exported.name}`, overwrite, call);
  exported.noteSaved();
  const recording = workspace.recordings.of(session);
  recording?.takeNotice();
  const names = exported.files.map(({ name }) => name).reverse();
  return [
    `Saved ${names.join(', ')} in ${oneLine(folder, 1_000)}`,
    ...formatSummary(exported.report),
    ...exported.testNotes,
    ...laterLines(exported.later),
    ...(recording?.isRunning ? ['The recording goes on, until the action stop.'] : []),
    ...(recording ? [] : ['There are no pictures or video, as those need the action start before the steps.']),
  ];
}

/** Returns the folder's absolute path. If any file may not be replaced, none is written. */
async function write({ files: all }: Exported, folder: string, overwrite = false, { files, deadline }: Call) {
  const pathOf = (name: string) => `${folder.replace(/[/\\]+$/, '')}/${name}`;
  if (!overwrite) for (const { name } of all) await deadline.race(Promise.resolve(files.checkSave?.(pathOf(name))));
  const written: string[] = [];
  let saved = '';
  for (const { name, bytes } of all) {
    try {
      saved = (await deadline.race(files.save(pathOf(name), [bytes], { overwrite }))).slice(0, -name.length);
    } catch (error) {
      if (written.length === 0) throw error;
      const { code, message } = toPortholeError(error);
      throw new PortholeError(code, `Only ${written.join(', ')} could be written. ${message}`);
    }
    written.push(name);
  }
  return saved;
}

const laterLines = (later: number[]) =>
  later.length ? [`Left out: ${count(later.length, 'step')} after the stop, which from: ${later[0]} selects.`] : [];
