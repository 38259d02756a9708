import type { Spec } from '../../../machines/vm.ts';
import { resolveAddress } from '../../../protocol/address.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { isolation } from '../../../protocol/settings.ts';
import type { ToolCall } from '../../../protocol/tools/catalog.ts';
import type { Call, Caller } from '../context/call.ts';
import { authorize } from './authorize.ts';

/** The one check in front of every tool, the steps of a batch or a run included. Gives the call as it may run, or throws. */
export async function permit(asked: ToolCall, caller: Call): Promise<ToolCall> {
  caller.restrict?.(asked);
  const request = caller.permissions || caller.workspace.isOwnBrowser ? await authorize(asked, caller) : asked;
  switch (request.tool) {
    case 'navigate':
      return { ...request, args: { ...request.args, url: await permitAddress(request.args.url, caller) } };
    case 'new_tab':
      return { ...request, args: { url: request.args.url && (await permitAddress(request.args.url, caller)) } };
    default:
      return request;
  }
}

/** What the agent or the person typed, as the URL to load. A local origin is reachable because it was opened here. */
export async function permitAddress(
  typed: string,
  { settings, workspace, files }: Pick<Caller, 'settings' | 'workspace' | 'files'>,
): Promise<string> {
  const url = resolveAddress(typed, settings.searchUrl);
  if (url.protocol === 'file:') return workspace.fileSite.addressOf(url, files);
  if (['http:', 'https:'].includes(url.protocol)) workspace.opened.add(url);
  if (['http:', 'https:', 'data:'].includes(url.protocol) || /^about:blank([?#]|$)/.test(url.href)) return url.href;
  const instead = url.protocol === 'javascript:' ? 'Run scripts with browser_evaluate.' : 'Use one of those.';
  throw new PortholeError(
    'BLOCKED_BY_POLICY',
    `A ${url.protocol.slice(0, 40)} address cannot be opened: only http, https, data, about:blank and the workspace's own files. ${instead}`,
  );
}

/** A browser that another session started may be weaker than this one asked for, and is then not used. */
export function permitBrowser(running: Spec, asked: Spec): void {
  const weaker = [];
  if (isolation.options.indexOf(running.isolation) > isolation.options.indexOf(asked.isolation)) {
    weaker.push(`isolation "${running.isolation}" where this session asked for "${asked.isolation}"`);
  }
  if (running.network === 'open' && asked.network === 'loopback') {
    weaker.push('network "open" where this session asked for "loopback"');
  }
  if (weaker.length === 0) return;
  throw new PortholeError(
    'BLOCKED_BY_POLICY',
    `This workspace's browser runs with ${weaker.join(', and ')}. Close it with browser_window, or use another --workspace.`,
  );
}
