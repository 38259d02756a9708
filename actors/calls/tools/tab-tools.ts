import { freeTabFor, isPersonsTab } from '../../../machines/projections/workspace-model.ts';
import { clip, quote } from '../../../protocol/quote.ts';
import { json, text, type ToolOutput } from '../../../protocol/result.ts';
import { ACTION_TIMEOUT_MS } from '../../../protocol/tools/definition.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { formatAction, outputOfAction } from '../../adapters/page/text/action-text.ts';
import { personHasControl, personIsUsing } from '../../tab/refusals.ts';
import type { Call } from '../context/call.ts';
import { useBrowser } from '../context/use-browser.ts';
import { currentTabOf, makeCurrent, notePageReplaced, queuePageTool, requireTab, takeTab } from '../context/use-tab.ts';

/** Short enough that the list of as many tabs as a browser may have stays within the bound on text. */
const MAX_TITLE_CHARS = 150;
const MAX_URL_CHARS = 500;

/** `default` is the user who has no name. */
export const userNamed = (given: string | undefined): string | undefined =>
  given?.toLowerCase() === 'default' ? undefined : given;

export function newTab({ url, user: given }: WorkspaceArgs<'new_tab'>, call: Call): Promise<ToolOutput> {
  const { model, source } = call.workspace;
  const user = userNamed(given);
  return useBrowser(call, { anyBrowser: true }, async (lease) => {
    // A sidecar that started for this call has a blank tab already.
    const hasBlankTab =
      lease.browser.id !== model.browser?.id &&
      !source.borrowSelectedTab &&
      !isPersonsTab(call.workspace.model, call.workspace.model.onShow, call.session);
    const tab = await takeTab(call, lease, { fresh: !hasBlankTab || user !== undefined, user });
    notePageReplaced(call);
    const action = { verb: 'openTab', tab, user } as const;
    const loaded = url && (await queuePageTool({ tool: 'navigate', args: { url, tab: call.task && tab } }, tab, call));
    if (!loaded) return outputOfAction(action);
    const [first, ...rest] = loaded.content;
    const opened = `${formatAction(action)}.`;
    const content = [text(first?.type === 'text' ? `${opened}\n${first.text}` : opened), ...rest];
    return { content, replay: loaded.replay, effect: { observations: [], ...loaded.effect, action } };
  });
}

export async function listTabs(call: Call): Promise<ToolOutput> {
  const { workspace, session, task } = call;
  if (workspace.vm.state.matches('absent') || workspace.vm.state.matches('failed')) return { content: [json([])] };
  return useBrowser(call, {}, async ({ browser }) => {
    const described = await Promise.all(
      [...browser.tabs]
        .filter(([id]) => task?.reaches(id) ?? true)
        .map(async ([id, page]) => ({ id, user: page.user, ...(await page.describe()) })),
    );
    const current = currentTabOf(call) ?? freeTabFor(workspace.model, session);
    const tabs = described.map(({ id, title, url, user }) => ({
      id,
      ...(workspace.control.state.context.tabs.includes(id)
        ? { title: '(the person has control)', url: '' }
        : { title: clip(title, MAX_TITLE_CHARS).toWellFormed(), url: clip(url, MAX_URL_CHARS) }),
      active: id === current,
      user,
    }));
    return { content: [json(tabs)] };
  });
}

export async function activateTab({ id }: WorkspaceArgs<'activate_tab'>, call: Call): Promise<ToolOutput> {
  requireTab(call, id);
  return useBrowser(call, {}, async ({ browser }) => {
    requireTab(call, id);
    if (call.workspace.control.state.context.tabs.includes(id)) throw personHasControl();
    // The tab in which the person is typing can be read, but does not become the session's to navigate.
    const { attention } = call.workspace;
    makeCurrent(id, call, { owns: !(attention.isBusy && attention.takesKeys(id)) });
    notePageReplaced(call);
    const page = browser.tabs.get(id);
    if (page) call.pagesUsed?.add(page);
    const { title = '', url = '' } = (await page?.describe()) ?? {};
    return {
      content: [text(`Tab ${id} is now current: ${quote(title, MAX_TITLE_CHARS)} ${clip(url, MAX_URL_CHARS)}`)],
    };
  });
}

/** Closes a tab at once, whatever it is doing, unless the person is using it. */
export async function closeOneTab(tab: string, { workspace, session, id, deadline }: Call): Promise<void> {
  await workspace.jobs.queue(tab, {
    id,
    deadline,
    turn: 'free',
    capability: 'navigate',
    timeoutMs: ACTION_TIMEOUT_MS,
    async run(page) {
      if (!workspace.attention.mayRemove(tab)) throw personIsUsing('tab');
      await page.close();
      return { content: [] };
    },
  });
  await workspace.runtime.events.flush();
  if (workspace.model.sessions[session]?.news === 'tabClosed') workspace.record({ type: 'session.told', session });
}

export async function closeTab({ id }: WorkspaceArgs<'close_tab'>, call: Call): Promise<ToolOutput> {
  requireTab(call, id);
  await useBrowser(call, {}, () => closeOneTab(id, call));
  return outputOfAction({ verb: 'closeTab', tab: id, currentTab: currentTabOf(call) });
}

export async function listDownloads({ wait = 0, path }: WorkspaceArgs<'downloads'>, call: Call): Promise<ToolOutput> {
  const { workspace, deadline, files, session } = call;
  if (workspace.control.state.matches('persons')) throw personHasControl();
  if (!workspace.model.browser) return { content: [json([])] };
  return useBrowser(call, {}, async ({ pages }) => {
    call.letNextIn();
    return { content: await pages.downloads(wait, { deadline, files, session, folder: path }) };
  });
}
