import type { SessionState, WorkspaceState } from '../../../protocol/embedding.ts';

/** A session that was given no name has one of these. */
const MADE_UP = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** A workspace is usually named by the path of its folder. */
export const workspaceTitle = ({ name }: WorkspaceState): string => /([^/\\]+)[/\\]*$/.exec(name)?.[1] ?? name;

export function sessionTitle({ name, agent }: SessionState, { sessions }: WorkspaceState): string {
  if (!MADE_UP.test(name)) return name;
  const alike = sessions.filter((other) => other.agent === agent && MADE_UP.test(other.name));
  return `${agent ?? 'Agent'}${alike.length > 1 ? ` (${name.slice(0, 4)})` : ''}`;
}

export function sessionStanding({ name, agent, connected, asleep, acting }: SessionState): string {
  const standing = asleep
    ? 'Asleep'
    : acting
      ? 'Browsing'
      : connected
        ? 'Connected'
        : agent
          ? 'Not connected'
          : 'No agent yet';
  return agent && !MADE_UP.test(name) ? `${agent} · ${standing}` : standing;
}

export function browserStanding({ browser, tabs }: WorkspaceState): string {
  const words = {
    absent: 'No browser running',
    installing: 'Installing the browser',
    starting: 'Starting',
    running: `${tabs} ${tabs === 1 ? 'tab' : 'tabs'} open`,
    suspended: 'Suspended',
    stopping: 'Closing',
    failed: 'The browser did not start',
  };
  return words[browser];
}
