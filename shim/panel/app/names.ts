import type { SessionState, WorkspaceState } from '../../../protocol/embedding.ts';

/** Matches the generated id of a session that was given no name. */
const GENERATED_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** A workspace is usually named by the path of its folder. */
export const workspaceTitle = ({ name }: WorkspaceState): string => /([^/\\]+)[/\\]*$/.exec(name)?.[1] ?? name;

export function sessionTitle({ name, agent }: SessionState, { sessions }: WorkspaceState): string {
  if (!GENERATED_ID.test(name)) return name;
  const alike = sessions.filter((other) => other.agent === agent && GENERATED_ID.test(other.name));
  return `${agent ?? 'Agent'}${alike.length > 1 ? ` (${name.slice(0, 4)})` : ''}`;
}

export function sessionStatus({ name, agent, connected, asleep, acting }: SessionState): string {
  const status = asleep
    ? 'Asleep'
    : acting
      ? 'Browsing'
      : connected
        ? 'Connected'
        : agent
          ? 'Not connected'
          : 'No agent yet';
  return agent && !GENERATED_ID.test(name) ? `${agent} · ${status}` : status;
}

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
