import { privateWorkspace } from '../config/private-workspace.ts';
import { findProject, isHomeOrRoot, isWithin, type ProjectHints } from '../config/project-folder.ts';

export interface FileFolders {
  /** The workspace folder. */
  folder: string;
  /** Where relative paths start, if not at `folder`. Files under it can be opened too. */
  start?: string;
}

/** An agent's workspace, and where its files are. */
interface Placement extends FileFolders {
  workspace: string;
}

/** `workspace` is `--workspace`, which names a browser and says nothing about files. */
export function placeAgent(hints: ProjectHints, session: string, workspace: string | undefined): Placement {
  const { start } = hints;
  if (workspace !== undefined && hints.folder === undefined) return { workspace, folder: start };
  const { folder, isShared, workspace: name } = findProject(hints);
  const keepsStart = isWithin(folder, start) || (hints.folder === undefined && !isHomeOrRoot(start));
  return {
    workspace: workspace ?? (isShared ? name : privateWorkspace(name, session)),
    folder,
    start: keepsStart ? start : folder,
  };
}
