// Decides what a client's entry says: how to start this copy of Porthole, and with which options and folders.
import { cacheFolder, homeFolder } from '../../../protocol/config/home.ts';
import { isOnPath, lastingNode, ownScript } from '../../../protocol/config/own-command.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { parseToolSets } from '../../mcp/tool-sets.ts';
import { projectOf, workspaceName } from '../common/options.ts';
import type { Client } from './clients.ts';
import { DEFAULT_NAME, type Entry } from './merge.ts';

export interface EntryOptions {
  name?: string;
  project?: boolean;
  browser?: string;
  tools?: string;
  workspace?: string;
  folder?: string;
}

/** Clients drop the variables that these are found by, and another home would have none of the person's rules. */
const FOLDERS = [
  { name: 'PORTHOLE_HOME', movedBy: 'XDG_DATA_HOME', find: homeFolder },
  { name: 'PORTHOLE_CACHE', movedBy: 'XDG_CACHE_HOME', find: cacheFolder },
];

/**
 * The person's own file gets absolute paths, as a client's PATH often lacks their Node. A project's file is shared, so
 * it gets only those without which the entry would not work here.
 */
export function entryFor(client: Client, options: EntryOptions): Entry {
  const { env, platform } = process;
  const { name = DEFAULT_NAME, project } = options;
  if (!/^[\w-]+$/.test(name))
    throw new PortholeError('INVALID_ARGUMENT', '--name takes only letters, digits, - and _. Choose another.');
  const variables = (folders: typeof FOLDERS) => Object.fromEntries(folders.map(({ name, find }) => [name, find()]));
  return {
    name,
    // On Windows the command is a batch file, which most clients cannot start.
    start: project && platform !== 'win32' && isOnPath() ? ['porthole'] : [lastingNode(), ownScript()],
    options: serverOptions(client, options),
    variables: variables(FOLDERS.filter(({ movedBy }) => !project || env[movedBy])),
    namedVariables: variables(FOLDERS.filter(({ name }) => env[name])),
  };
}

/** Each is checked now, since a client seldom shows why its server did not start. */
function serverOptions(client: Client, { project, browser, tools, workspace, folder }: EntryOptions) {
  if (tools !== undefined) parseToolSets(tools);
  const given = {
    '--browser': browser,
    '--tools': tools,
    '--workspace': workspace === undefined ? undefined : workspaceName({ workspace }),
    '--folder': project ? client.projectVariable : folder === undefined ? undefined : projectOf({ folder }).folder,
  };
  return Object.fromEntries(Object.entries(given).flatMap(([flag, value]) => (value ? [[flag, value]] : [])));
}

export const hasOwnPaths = ({ start, variables, namedVariables }: Entry): boolean =>
  start.length > 1 || Object.keys({ ...variables, ...namedVariables }).length > 0;
