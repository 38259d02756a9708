import { isRemote } from '../../protocol/remote.ts';
import { isBrowserCall, type AnyCall, type ToolName } from '../../protocol/tools/catalog.ts';
import { fallbackWarning } from '../adapters/sidecar/machine/auto-isolation.ts';
import type { Caller } from './context/call.ts';

const READING_TOOLS: ToolName[] = ['snapshot', 'screenshot', 'get_text', 'get_html', 'get_links'];

/** Returns what the session has yet to be told, and marks it as told. */
export const takeNotices = (request: AnyCall, caller: Caller): string[] =>
  [
    takeLossNotice(request, caller),
    caller.workspace.lostDownloads.takeNotice(caller.session),
    caller.workspace.recordings.of(caller.session)?.takeNotice(),
    takeSettingsNotice(caller),
    takeBlankTabNotice(request, caller),
    takeFallbackNotice(request, caller),
  ].filter((notice) => notice !== undefined);

function takeSettingsNotice(caller: Caller): string | undefined {
  const { project } = caller;
  // The problem quotes the file, which an agent on another machine may not read.
  const problem = isRemote(project.name) ? undefined : project.settingsProblem();
  return unlessRepeated(caller, 'settings', problem && `Note: the last good settings stay in force. ${problem}`);
}

/** A session that reads before it has opened a page most likely meant another agent's. */
function takeBlankTabNotice({ tool, args }: AnyCall, caller: Caller): string | undefined {
  if (!READING_TOOLS.includes(tool) || ('tab' in args && args.tab)) return undefined;
  const { model, browser } = caller.workspace;
  const isBlank = (tab: string) => browser?.tabs.get(tab)?.url === 'about:blank';
  const own = model.sessions[caller.session]?.tab;
  if (!own || !isBlank(own)) return undefined;
  const others = Object.values(model.sessions).flatMap(({ tab }) => (tab && !isBlank(tab) ? [tab] : []));
  const other = others.at(-1);
  if (!other) return undefined;
  const notice = `Note: each session has a tab of its own, and yours is blank. Another session has a page in tab ${other}. To read that, pass it as tab.`;
  return unlessRepeated(caller, 'blankTab', notice);
}

function takeFallbackNotice(request: AnyCall, caller: Caller): string | undefined {
  const { workspace, settings } = caller;
  const reason = isAboutPages(request, false) && workspace.fallbackReason(settings.isolation);
  return reason ? unlessRepeated(caller, 'fallback', `Note: ${fallbackWarning(reason)}`) : undefined;
}

function unlessRepeated({ workspace, session }: Caller, kind: string, warning: string | undefined) {
  const warned = workspace.sessions.get(session)?.warned;
  if (warned?.get(kind) === warning) return undefined;
  warned?.set(kind, warning);
  return warning;
}

function takeLossNotice(request: AnyCall, caller: Pick<Caller, 'workspace' | 'session'>): string | undefined {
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
  if (request.tool === 'record') return false;
  if (request.tool === 'window') return ['open', 'handoff'].includes(request.args.action);
  return isBrowserCall(request) || (!keepsPagesOpen && ['run', 'extract'].includes(request.tool));
}
