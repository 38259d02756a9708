// The home folder and the root are nobody's project, so each session that starts there has a workspace to itself.
import { idOf } from './ids.ts';

const SUFFIX = / \(session [\w-]{1,40}\)$/;

export const privateWorkspace = (folder: string, session: string): string =>
  `${folder} (session ${/^[\w-]{1,40}$/.test(session) ? session : idOf('s', session)})`;

/** The name under which a workspace's rules are saved: its folder's for a private workspace, and otherwise its own. */
export const savedNameOf = (workspace: string): string => workspace.replace(SUFFIX, '');
