import { isBrowserCall, type AnyCall } from '../../protocol/tools/catalog.ts';
import type { Caller } from './context/call.ts';

/** Returns what the session has yet to be told about a lost tab or browser, and marks it as told. */
export function takeNotice(request: AnyCall, caller: Pick<Caller, 'workspace' | 'session'>): string | undefined {
  const { workspace, session } = caller;
  const { source, model } = workspace;
  const { news, tab } = model.sessions[session] ?? {};
  if (!news || !isAboutPages(request, source.keepsPagesOpen)) return undefined;
  workspace.record({ type: 'session.told', session });
  if (news !== 'tabClosed') return source.messages.lossNotice(news, model.keepsProfile);
  return `Note: your tab has closed. ${tab ? `The current tab is now ${tab}.` : 'Open a page with browser_navigate.'}`;
}

/** A task loses nothing in a browser that keeps its pages open, so it needs no notice there. */
function isAboutPages(request: AnyCall, keepsPagesOpen: boolean): boolean {
  if (request.tool === 'window') return ['open', 'handoff'].includes(request.args.action);
  return isBrowserCall(request) || (!keepsPagesOpen && ['run', 'extract'].includes(request.tool));
}
