import { realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { AgentFiles } from '../../protocol/agent-files.ts';
import { isHomeOrRoot } from '../../protocol/config/project-folder.ts';
import { blockedByPolicy, invalidArgument } from '../../protocol/errors.ts';
import { DownloadStore } from '../mcp/download-store.ts';
import { workspaceFiles } from '../mcp/workspace-files.ts';

function projectFolderAt(path: string): string | undefined {
  try {
    const real = realpathSync.native(path);
    return statSync(path).isDirectory() && !isHomeOrRoot(real) ? real : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the real path of the folder that was given, or else of the one that the workspace is named after. */
export function sessionFolder(workspace: string, given: string | undefined): string | undefined {
  if (given === undefined) return isAbsolute(workspace) ? projectFolderAt(workspace) : undefined;
  const folder = projectFolderAt(given);
  if (folder) return folder;
  throw invalidArgument(`${JSON.stringify(given)} is not a folder, or is the root or home folder. Give the project's.`);
}

const refuse = () =>
  Promise.reject(
    blockedByPolicy(
      'This session has no folder, so it can use no files. Its app can give it one: session(name, { folder }).',
    ),
  );

/** The app's own working folder never stands in for a missing one: it is no project of the agent's. */
export function sessionFiles(home: string, folder: string | undefined): AgentFiles {
  if (folder) return workspaceFiles({ home, folder });
  const downloads = new DownloadStore(home);
  return {
    read: refuse,
    list: refuse,
    save: refuse,
    keepDownload: (name, bytes) => downloads.keep(name, bytes),
    hasDownload: (path) => Promise.resolve(downloads.has(path)),
  };
}
