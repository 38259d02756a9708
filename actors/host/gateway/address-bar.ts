import { resolveAddress } from '../../../protocol/address.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { permitAddress } from '../../calls/policy/permit.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const NO_SCRIPTS =
  'The address field does not run scripts. To run one in this page, use the Console in DevTools (F12).';

/**
 * Returns the URL that `browser_navigate` would open for this text, and throws where that tool would. A `file:` address
 * names a file of the focused session or, while none is focused, of the only agent.
 */
export async function allowAddress(workspace: Workspace, typed: string): Promise<string> {
  if (resolveAddress(typed, workspace.settings.searchUrl).protocol === 'javascript:')
    throw new PortholeError('BLOCKED_BY_POLICY', NO_SCRIPTS);
  const { sessions } = workspace.fileSite;
  const session = workspace.presence.state.context.focused ?? (sessions.length === 1 ? sessions[0] : undefined);
  return permitAddress(typed, { workspace, settings: workspace.settings, session });
}
