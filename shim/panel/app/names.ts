import type { SessionState, WorkspaceState } from '../../../protocol/embedding.ts';
import { GENERATED_ID } from '../../../protocol/session-title.ts';
import { listOf } from '../common/format.ts';

const foldersOf = (path: string) => path.split(/[/\\]/).filter(Boolean);

/** A workspace is usually named by the path of its folder. Folders with one name get as many parents as tell them apart. */
export function workspaceTitle({ name }: Pick<WorkspaceState, 'name'>, names: string[]): string {
  const folders = foldersOf(name);
  const others = names.filter((other) => other !== name).map(foldersOf);
  const isShared = (depth: number) =>
    others.some((other) => other.slice(-depth).join('/') === folders.slice(-depth).join('/'));
  let depth = 1;
  while (depth < folders.length && isShared(depth)) depth += 1;
  const parents = folders.slice(-depth, -1).join('/');
  return `${folders.at(-1) ?? name}${parents && ` (${parents})`}`;
}

/** Says which agents wait for the person, if any do. */
export function whoWaits({ waitingFor, sessions }: WorkspaceState): string | undefined {
  if (!waitingFor) return undefined;
  const agents = new Set(sessions.filter((session) => session.waitingFor).map(({ agent, name }) => agent ?? name));
  return `${listOf([...agents]) || 'An agent'} ${agents.size > 1 ? 'are' : 'is'} waiting`;
}

function activityOf({ agent, connected, asleep, acting, waitingFor }: SessionState): string {
  if (waitingFor) return 'Waiting';
  if (asleep) return 'Asleep';
  // An agent on the command line is connected only during a call.
  if (acting) return connected ? 'Browsing' : 'Between calls';
  if (connected) return 'Connected';
  return agent ? 'Not connected' : 'No agent yet';
}

export const sessionStatus = (session: SessionState): string =>
  session.agent && !GENERATED_ID.test(session.name) ? `${session.agent} · ${activityOf(session)}` : activityOf(session);

export function browserStatus({ browser, tabs }: WorkspaceState): string {
  const labels = {
    absent: 'No browser running',
    installing: 'Installing the browser',
    starting: 'Starting',
    running: `${tabs} ${tabs === 1 ? 'tab' : 'tabs'} open`,
    suspended: 'Suspended',
    stopping: 'Closing',
    failed: 'The browser did not start',
  };
  return labels[browser];
}
