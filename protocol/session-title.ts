import type { SessionState } from './embedding.ts';

type Named = Pick<SessionState, 'name' | 'agent'>;

/** Matches the generated id of a session that was given no name. */
export const GENERATED_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** What the person knows a session by, among its workspace's `sessions`: its name, or else its agent's. */
export function sessionTitle({ name, agent }: Named, { sessions }: { sessions: Named[] }): string {
  if (!GENERATED_ID.test(name)) return name;
  const alike = sessions.filter((other) => other.agent === agent && GENERATED_ID.test(other.name));
  return `${agent ?? 'Agent'}${alike.length > 1 ? ` (${name.slice(0, 4)})` : ''}`;
}
