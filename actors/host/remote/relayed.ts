import { resolveAddress } from '../../../protocol/address.ts';
import { blockedByPolicy, PortholeError } from '../../../protocol/errors.ts';
import type { Settings } from '../../../protocol/settings.ts';
import { addressOf, browserToolOf, type ToolCall } from '../../../protocol/tools/catalog.ts';
import type { Supervisor } from '../supervisor/supervisor.ts';
import type { Authorizer } from './remote-agents.ts';

const MAX_WORKSPACES_PER_REMOTE = 100;

/** Admits the agents of the machine that the person's relay calls `remote`. The relay vouches for them. */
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

/** A `javascript:` or `data:` address runs a script too. */
function opensScript(request: ToolCall, searchUrl: string): boolean {
  const address = addressOf(request);
  return address !== undefined && ['javascript:', 'data:'].includes(resolveAddress(address, searchUrl).protocol);
}

/** Called for each step of a batch or a task too. */
function restrict(request: ToolCall, { allowRemoteEvaluate, searchUrl }: Settings): void {
  const rule = browserToolOf(request.tool).policy.overRelay;
  const overRelay = typeof rule === 'string' ? rule : rule.ruleFor(request.args);
  if (overRelay === 'asSignInExport')
    throw blockedByPolicy(
      "Sign-ins never leave the desktop's browser. Sign in again with a browser on your own machine, and save that.",
    );
  if (overRelay === 'asUpload') {
    throw new PortholeError(
      'BROWSER_REMOTE_UPLOAD_NOT_SUPPORTED',
      "A file cannot be uploaded through the desktop's browser. Ask the person to choose it in the panel.",
    );
  }
  if (!allowRemoteEvaluate && (overRelay === 'asScript' || opensScript(request, searchUrl))) {
    throw new PortholeError(
      'BROWSER_REMOTE_EVALUATE_BLOCKED',
      'This desktop runs no scripts for remote agents (allowRemoteEvaluate is off). Use browser_snapshot, browser_get_text and the actions instead.',
    );
  }
}
