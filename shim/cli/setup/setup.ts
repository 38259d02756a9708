// `porthole setup CLIENT`. Only the configuration goes to stdout, so that it can be piped.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { shellLine } from '../../../protocol/config/own-command.ts';
import { isHomeOrRoot } from '../../../protocol/config/project-folder.ts';
import { readTextFile, writeTextFile } from '../../../protocol/config/text-file.ts';
import { projectOf } from '../common/options.ts';
import type { Account } from './client-files.ts';
import type { Client } from './clients.ts';
import { entryFor, hasOwnPaths, type EntryOptions } from './entry.ts';
import { withoutPorthole, withPorthole, type Entry } from './merge.ts';

export interface SetupOptions extends EntryOptions {
  write?: boolean;
  remove?: boolean;
}

export const thisAccount = (): Account => ({ env: process.env, home: homedir(), platform: process.platform });

export function projectFolder({ folder }: SetupOptions): string {
  const project = projectOf({ folder }).folder;
  if (!isHomeOrRoot(project)) return project;
  throw new PortholeError('INVALID_ARGUMENT', `${project} is no project. Run this in one, or name it with --folder.`);
}

export function fileOf(client: Client, options: SetupOptions): string {
  if (!options.project) return resolve(client.file(thisAccount()));
  if (client.projectFile) return client.projectFile(projectFolder(options));
  const advice = 'Leave out --project, and tie it to one with --folder PATH.';
  throw new PortholeError('INVALID_ARGUMENT', `${client.title} reads no file of a project's. ${advice}`);
}

export function setup(client: Client, options: SetupOptions): void {
  const path = fileOf(client, options);
  if (options.remove) {
    const names = edit(path, (text) => withoutPorthole(text, client, options.name)).removed.join(' and ');
    return console.error(names ? `Removed ${names} from ${path}.` : `${path} has no such server.`);
  }
  const entry = entryFor(client, options);
  if (options.write) {
    const { isChanged, wrapper, replaced } = edit(path, (text) => withPorthole(text, client, entry));
    console.error(isChanged ? `Saved in ${path}. Restart ${client.title} to use it.` : `${path} is up to date.`);
    if (replaced) console.error(`It now runs ${shellLine(entry.start)}, in place of ${shellLine(replaced)}`);
    if (wrapper)
      console.error(`Its command is your own, ${wrapper}, and was kept. To replace it, run this with --remove first.`);
  } else {
    process.stdout.write(withPorthole('', client, entry).text);
    console.error(`This belongs in ${path}. To merge it in, add --write.`);
  }
  for (const note of notes(client, entry, options)) console.error(note);
}

function edit<Result extends { text: string }>(path: string, change: (text: string) => Result) {
  const file = readTextFile(path);
  let result: Result;
  try {
    result = change(file.text);
  } catch (cause) {
    const problem = `${path} was left as it is: ${messageOf(cause)}.`;
    throw new PortholeError('INVALID_ARGUMENT', `${problem} Fix that and try again, or edit it yourself.`, { cause });
  }
  const isChanged = result.text !== file.text;
  if (isChanged) writeTextFile({ ...file, text: result.text });
  return { ...result, isChanged };
}

function* notes(client: Client, entry: Entry, { project, folder }: SetupOptions): Generator<string> {
  const { title, inheritsEnv, projectNote } = client;
  yield* client.notes ?? [];
  if (project && projectNote) yield projectNote;
  if (project && hasOwnPaths(entry)) yield 'The entry has paths of this machine, so keep it out of version control.';
  if (!client.projectFile && folder === undefined)
    yield `If ${title} names no project, its agent can neither upload nor save files. To name one, add --folder PATH.`;
  const variables = Object.keys(process.env).filter((name) => /^PORTHOLE_(?!(HOME|CACHE)$)/.test(name));
  if (!inheritsEnv && variables.length > 0)
    yield `${title} may not pass on ${variables.join(', ')} from this shell. Add what you need to the entry's environment.`;
}
