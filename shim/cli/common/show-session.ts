import type { Session } from '../../../protocol/embedding.ts';

/** Opens the workspace's panel on this session. */
export async function showSession(session: Session): Promise<void> {
  await session.wake();
  await session.openPanel();
  await session.focus();
}
