import { resolveAddress } from '../../../protocol/address.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Settings } from '../../../protocol/settings.ts';
import { tools, type ToolCall } from '../../../protocol/tools/catalog.ts';
import type { Supervisor } from '../supervisor/supervisor.ts';
import type { Authorizer } from './remote-agents.ts';

const MAX_WORKSPACES_PER_REMOTE = 100;

/** The terms for the agents of the machine that the person's relay calls `remote`. They have no credential of their own. */
export function relayed(remote: string, { workspaces }: Supervisor): Authorizer {
  const prefix = `remote:${remote}:`;
  return {
    restrict,
    workspaceFor({ workspace }) {
      const own = [...workspaces.keys()].filter((name) => name.startsWith(prefix));
      if (own.length < MAX_WORKSPACES_PER_REMOTE || own.includes(prefix + workspace)) return prefix + workspace;
      const advice = 'Use one of those, or ask the person to run "porthole stop" there.';
      throw new PortholeError('LIMIT_REACHED', `This machine has ${own.length} workspaces on the desktop. ${advice}`);
    },
  };
}

function runsScript(request: ToolCall, searchUrl: string): boolean {
  const address = (request.tool === 'navigate' || request.tool === 'new_tab') && request.args.url;
  if (address) return ['javascript:', 'data:'].includes(resolveAddress(address, searchUrl).protocol);
  return tools[request.tool].capability === 'script';
}

/** A batch and a task come here step by step. */
function restrict(request: ToolCall, { allowRemoteEvaluate, searchUrl }: Settings): void {
  if (tools[request.tool].capability === 'upload') {
    throw new PortholeError(
      'BROWSER_REMOTE_UPLOAD_NOT_SUPPORTED',
      "A file cannot be uploaded through the desktop's browser. Ask the person to choose it in the panel.",
    );
  }
  if (!allowRemoteEvaluate && runsScript(request, searchUrl)) {
    throw new PortholeError(
      'BROWSER_REMOTE_EVALUATE_BLOCKED',
      'This desktop runs no scripts for remote agents (allowRemoteEvaluate is off). Use browser_snapshot, browser_get_text and the actions instead.',
    );
  }
}
