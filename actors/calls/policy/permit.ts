import { resolveAddress } from '../../../protocol/address.ts';
import { blockedByPolicy } from '../../../protocol/errors.ts';
import { addressOf, type ToolCall } from '../../../protocol/tools/catalog.ts';
import type { Call, Caller } from '../context/call.ts';
import { authorize } from './authorize.ts';

/** The one policy check before every browser tool, in a batch or a run too. Returns the call as it may run, or throws. */
export async function permit(asked: ToolCall, call: Call): Promise<ToolCall> {
  call.restrict?.(asked);
  const request = call.permissions ? await authorize(asked, call, call.permissions) : asked;
  const address = addressOf(request);
  if (!address) return request;
  const resolved = structuredClone(request);
  Object.assign(resolved.args, { url: await permitAddress(address, call) });
  return resolved;
}

/** Turns what the agent or the person typed into the URL to load. Opening a local origin makes it reachable. */
export async function permitAddress(
  typed: string,
  { settings, workspace, session }: Pick<Caller, 'settings' | 'workspace'> & { session: string | undefined },
): Promise<string> {
  const url = resolveAddress(typed, settings.searchUrl);
  if (url.protocol === 'file:') return workspace.fileSite.addressOf(url, session);
  if (['http:', 'https:'].includes(url.protocol)) workspace.opened.add(url);
  if (['http:', 'https:', 'data:'].includes(url.protocol) || /^about:blank([?#]|$)/.test(url.href)) return url.href;
  const instead = url.protocol === 'javascript:' ? 'Run scripts with browser_evaluate.' : 'Use one of those.';
  throw blockedByPolicy(
    `A ${url.protocol.slice(0, 40)} address cannot be opened: only http, https, data, about:blank and the workspace's own files. ${instead}`,
  );
}
