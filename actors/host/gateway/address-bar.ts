import type { AgentFiles } from '../../../protocol/agent-files.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { permitAddress } from '../../calls/policy/permit.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const refuseFile = () =>
  Promise.reject(
    new PortholeError('BLOCKED_BY_POLICY', "Files are read through an agent's connection. Connect an agent first."),
  );
const NO_FILES: AgentFiles = { read: refuseFile, save: refuseFile, keepDownload: refuseFile };

/** Returns the URL that `browser_navigate` would open for this text, and throws where that tool would. */
export function allowAddress(workspace: Workspace, typed: string): Promise<string> {
  const files = [...workspace.agentFiles].at(-1) ?? NO_FILES;
  return permitAddress(typed, { workspace, settings: workspace.settings, files });
}
