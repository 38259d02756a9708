import { permitAddress } from '../../calls/policy/permit.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/**
 * Returns the URL that `browser_navigate` would open for this text, and throws where that tool would. A `file:` address
 * names a file of the focused session or, while none is focused, of the only agent.
 */
export function allowAddress(workspace: Workspace, typed: string): Promise<string> {
  const { sessions } = workspace.fileSite;
  const session = workspace.presence.state.context.focused ?? (sessions.length === 1 ? sessions[0] : undefined);
  return permitAddress(typed, { workspace, settings: workspace.settings, session });
}
