// Decides which project a command or an agent belongs to.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { settingError } from '../setting-values.ts';
import type { Environment } from './home.ts';
import { savedWorkspaces } from './saved-workspaces.ts';

export interface ProjectHints {
  home: string;
  env: Environment;
  /** The real path of the folder that the command was started in. */
  start: string;
  /** `--folder`. */
  folder?: string;
  /** The folders of the MCP client's roots. */
  roots?: readonly string[];
}

export interface ProjectFolder {
  folder: string;
  /** The name of its workspace, under which its rules are saved. */
  workspace: string;
  /** False if each session here has a private workspace instead (`private-workspace.ts`). */
  isShared: boolean;
}

export const startFolder = (): string => realpathSync.native(process.cwd());

export function isWithin(folder: string, path: string): boolean {
  const subpath = relative(folder, path);
  return subpath !== '..' && !subpath.startsWith(`..${sep}`) && !isAbsolute(subpath);
}

/** Clients with no project open start their servers in these folders. */
export const isHomeOrRoot = (folder: string): boolean => folder === dirname(folder) || folder === realFolder(homedir());

const realFolder = (path: string): string | undefined =>
  existsSync(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined;

export function findProject(hints: ProjectHints): ProjectFolder {
  const saved = savedWorkspaces(hints.home);
  // In a fleet the name includes the hostname, as the same path on two machines is two projects.
  const nameOf = (folder: string) => (hints.env.PORTHOLE_NATS_URL ? `fleet:${hostname()}:${folder}` : folder);
  const folder = chooseFolder(hints, (candidate) => saved.has(nameOf(candidate)));
  const workspace = nameOf(folder);
  // The person who keeps a folder's sign-ins has agreed that every agent there shares them.
  return { folder, workspace, isShared: !isHomeOrRoot(folder) || saved.keepsSignIns(workspace) };
}

function chooseFolder({ env, start, folder, roots = [] }: ProjectHints, isWorkspace: (folder: string) => boolean) {
  if (folder !== undefined) {
    const named = realFolder(folder);
    if (!named) throw settingError('--folder', `${JSON.stringify(folder)} is not a folder. Name the project's.`);
    return named;
  }
  if (!isHomeOrRoot(start) && isWorkspace(start)) return start;
  const from = folderAmong([env.CLAUDE_PROJECT_DIR ?? ''], start) ?? folderAmong(roots, start) ?? start;
  // A client names the folder that it was opened in, which may be deep inside the repository too.
  const path = pathToRepository(from);
  return path.find(isWorkspace) ?? path.at(-1) ?? from;
}

/** Picks from the folders that a client names: the one that the agent started in, or else the first. */
function folderAmong(named: readonly string[], start: string): string | undefined {
  const folders = named.flatMap((path) => realFolder(path) ?? []).filter((folder) => !isHomeOrRoot(folder));
  return folders.find((folder) => isWithin(folder, start)) ?? folders[0];
}

/** The folders from this one up to the top of its repository, or none. In a worktree or a submodule, `.git` is a file. */
function pathToRepository(from: string): string[] {
  const path: string[] = [];
  for (let folder = from; !isHomeOrRoot(folder); folder = dirname(folder)) {
    path.push(folder);
    if (existsSync(join(folder, '.git'))) return path;
  }
  return [];
}
