import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { isTable, valueAt } from './file-format.ts';
import { grantsPath } from './grants-file.ts';
import { idOf } from './ids.ts';
import { settingsPath } from './settings-file.ts';
import { readTextFile } from './text-file.ts';

interface SavedWorkspaces {
  /** Whether there are settings, grants or kept sign-ins under this name. */
  has(workspace: string): boolean;
  keepsSignIns(workspace: string): boolean;
}

/** Reads as much of a damaged file as it can: the command that is about to repair the file needs its workspace first. */
export function savedWorkspaces(home: string): SavedWorkspaces {
  const read = (path: string): unknown => parse(readTextFile(path).text);
  const [settings, grants] = [read(settingsPath(home)), valueAt(read(grantsPath(home)), ['grants'])];
  return {
    has(workspace) {
      const own = valueAt(settings, ['workspaces', workspace]);
      return (
        (isTable(own) && Object.keys(own).length > 0) ||
        (Array.isArray(grants) && grants.some((grant) => valueAt(grant, ['workspace']) === workspace)) ||
        existsSync(join(home, 'sign-ins', idOf('w', workspace)))
      );
    },
    keepsSignIns: (workspace) => valueAt(settings, ['workspaces', workspace, 'keepSignedIn']) === true,
  };
}
