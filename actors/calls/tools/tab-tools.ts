import { Deadline } from '../../../protocol/deadline.ts';
import { freeTabFor } from '../../../machines/projections/workspace-model.ts';
import { json, text, type Block } from '../../../protocol/result.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { personHasControl } from '../../tab/refusals.ts';
import type { Call } from '../context/call.ts';
import { useBrowser } from '../context/use-browser.ts';
import { makeCurrent, notePageReplaced, queueOn, requireTab, runPageTool, takeTab } from '../context/use-tab.ts';

/** Short enough that the list of as many tabs as a browser may have stays within the bound on text. */
const MAX_TITLE_CHARS = 150;
const MAX_URL_CHARS = 500;

const clip = (words: string, length: number) =>
  (words.length > length ? `${words.slice(0, length)}…` : words).toWellFormed();

export function newTab({ url }: WorkspaceArgs<'new_tab'>, call: Call): Promise<Block[]> {
  const before = call.workspace.model.browser?.id;
  return useBrowser(call, { anyBrowser: true }, async (lease) => {
    // A browser that started for this call has a blank tab already.
    const tab = await takeTab(call, lease, { fresh: lease.browser.id === before || call.workspace.isOwnBrowser });
    notePageReplaced(call);
    const opened = `Opened tab ${tab}, which is now current.`;
    if (!url) return [text(opened)];
    const [first, ...rest] = await runPageTool(
      { tool: 'navigate', args: { url, tab: call.permissions?.tabs && tab } },
      tab,
      call,
    );
    return [text(first?.type === 'text' ? `${opened}\n${first.text}` : opened), ...rest];
  });
}

export async function listTabs(call: Call): Promise<Block[]> {
  const { workspace, session } = call;
  const ofRun = call.permissions?.tabs;
  if (workspace.vm.state.matches('absent') || workspace.vm.state.matches('failed')) return [json([])];
  return useBrowser(call, {}, async ({ browser }) => {
    const described = await Promise.all(
      [...browser.tabs]
        .filter(([id]) => ofRun?.reaches(id) ?? true)
        .map(async ([id, page]) => ({ id, ...(await page.describe()) })),
    );
    const current = ofRun?.current ?? workspace.model.sessions[session]?.tab ?? freeTabFor(workspace.model, session);
    const tabs = described.map(({ id, title, url }) =>
      workspace.control.state.context.tabs.includes(id)
        ? { id, title: '(the person has control)', url: '', active: id === current }
        : { id, title: clip(title, MAX_TITLE_CHARS), url: clip(url, MAX_URL_CHARS), active: id === current },
    );
    return [json(tabs)];
  });
}

export async function activateTab({ id }: WorkspaceArgs<'activate_tab'>, call: Call): Promise<Block[]> {
  const { workspace } = call;
  requireTab(call, id);
  return useBrowser(call, {}, async ({ browser }) => {
    requireTab(call, id);
    if (workspace.control.state.context.tabs.includes(id)) throw personHasControl();
    makeCurrent(id, call);
    notePageReplaced(call);
    const { title = '', url = '' } = (await browser.tabs.get(id)?.describe()) ?? {};
    return [
      text(`Tab ${id} is now current: ${JSON.stringify(clip(title, MAX_TITLE_CHARS))} ${clip(url, MAX_URL_CHARS)}`),
    ];
  });
}

/** Closes a tab at once, whatever it is doing, unless the person is using it. */
export async function closeOneTab(tab: string, call: Call): Promise<void> {
  const { workspace, session } = call;
  await queueOn(tab, call, { turn: 'free', capability: 'navigate', perform: (page) => page.close().then(() => []) });
  await workspace.runtime.events.flush();
  if (workspace.model.sessions[session]?.news === 'tabClosed') workspace.record({ type: 'session.told', session });
}

export async function closeTab({ id }: WorkspaceArgs<'close_tab'>, call: Call): Promise<Block[]> {
  requireTab(call, id);
  return useBrowser(call, {}, async () => {
    await closeOneTab(id, call);
    const current = call.permissions?.tabs?.current ?? call.workspace.model.sessions[call.session]?.tab;
    return [text(`Closed tab ${id}. ${current ? `The current tab is ${current}.` : 'You have no current tab.'}`)];
  });
}

export async function listDownloads({ wait = 0 }: WorkspaceArgs<'downloads'>, call: Call): Promise<Block[]> {
  const { workspace } = call;
  if (workspace.control.state.matches('persons')) throw personHasControl();
  if (!workspace.model.browser) return [json([])];
  return useBrowser(call, {}, ({ pages }) => {
    call.letNextIn();
    return pages.downloads(wait, { ...call, deadline: new Deadline(workspace.runtime.clock, call.signal) });
  });
}
