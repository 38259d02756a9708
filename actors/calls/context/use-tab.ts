import { Deadline } from '../../../protocol/deadline.ts';
import { freeTabFor } from '../../../machines/projections/workspace-model.ts';
import { ignore } from '../../../protocol/abort.ts';
import type { Block } from '../../../protocol/result.ts';
import { tools } from '../../../protocol/tools/catalog.ts';
import { acts, ACTION_TIMEOUT_MS, type Turn } from '../../../protocol/tools/definition.ts';
import type { PageCall } from '../../../protocol/tools/page-tools.ts';
import type { Page } from '../../adapters/page/driver.ts';
import { tabNotFound } from '../../tab/refusals.ts';
import type { Call } from './call.ts';
import type { Job, Lease } from '../../tab/jobs.ts';
import { browserRestarted } from '../../adapters/source/losses.ts';
import { useBrowser } from './use-browser.ts';

const sessionOf = ({ workspace, session }: Call) => workspace.model.sessions[session];

/** Rule 9: a call that was meant for a page that has gone never runs on a blank one. */
function requireOwnPage(call: Call): void {
  const lost = sessionOf(call)?.pageLost;
  if (lost) throw browserRestarted(lost);
}

/** Throws unless the workspace has this tab. It starts no browser to find out. */
export function requireTab(call: Call, tab: string): void {
  if (call.workspace.model.tabs.some(({ id }) => id === tab)) return;
  requireOwnPage(call);
  throw tabNotFound(tab);
}

/** Runs `work` on the tab that the call names, or else on its session's. */
export async function useTab<Result>(
  call: Call,
  { tab, opensPage = false }: { tab?: string; opensPage?: boolean },
  work: (page: Page) => Promise<Result>,
): Promise<Result> {
  const check = () => {
    if (tab) requireTab(call, tab);
    // With a tab but no page yet, the session has a navigation queued, and that is checked when the call's turn comes.
    else if (!opensPage && !sessionOf(call)?.tab) requireOwnPage(call);
  };
  check();
  return useBrowser(call, { anyBrowser: opensPage && !tab }, async (lease) => {
    check();
    const id = tab ?? sessionOf(call)?.tab ?? (await takeTab(call, lease));
    const page = lease.browser.tabs.get(id);
    if (!page) throw tabNotFound(id, 'has just closed');
    return work(page);
  });
}

/** Makes a tab the session's current one: the one on show if it is free and that will do, or else a new one. */
export async function takeTab(call: Call, lease: Lease, { fresh = false } = {}): Promise<string> {
  const { workspace, session, signal } = call;
  const place = workspace.choosingTabs.join(signal);
  try {
    await place.entered;
    const free =
      !fresh && (workspace.isOwnBrowser ? await borrowSelectedTab(call, lease) : freeTabFor(workspace.model, session));
    const tab = free || (await lease.pages.openTab()).id;
    await workspace.runtime.events.flush();
    signal.throwIfAborted();
    makeCurrent(tab, call);
    return tab;
  } finally {
    place.leave();
  }
}

/** A run has a current tab of its own. */
export function makeCurrent(tab: string, { workspace, session, permissions }: Call): void {
  if (permissions?.tabs) permissions.tabs.moveTo(tab);
  else workspace.record({ type: 'tab.taken', session, tab });
}

/** The tab that the person has selected now, in their own browser. */
export async function borrowSelectedTab({ workspace: { runtime } }: Call, { pages }: Lease): Promise<string> {
  const page = await pages.tabOfTarget?.(await runtime.ownBrowser.borrowSelected());
  if (!page) throw new Error("This driver cannot use the person's own browser");
  await runtime.events.flush();
  return page.id;
}

/** From now on the session works on the page that it has, whatever it had before. */
export function notePageReplaced(call: Call): void {
  if (!call.permissions?.tabs && sessionOf(call)?.pageLost)
    call.workspace.record({ type: 'page.replaced', session: call.session });
}

interface Order extends Pick<Job, 'capability' | 'perform'> {
  turn: Turn;
  patienceMs?: number;
}

/** Hands work to a tab's actor, which runs it in its turn. */
export function queueOn(
  tab: string,
  call: Call,
  { turn, capability, perform, patienceMs = ACTION_TIMEOUT_MS }: Order,
): Promise<Block[]> {
  const { workspace, id, signal, files } = call;
  const { jobs } = workspace.desk;
  const result = jobs.wait(id, { capability, perform, signal, files }, signal);
  workspace.runtime.events.send(
    'tab',
    tab,
    { type: 'call.queued', call: id, turn, acts: acts(capability), navigates: capability === 'navigate', patienceMs },
    () => jobs.reject(id, tabNotFound(tab, 'has just closed')),
  );
  return result;
}

/** Runs a page tool on the tab that it names, or else on its session's. */
export function usePageTool(request: PageCall, call: Call): Promise<Block[]> {
  const opensPage = request.tool === 'navigate';
  const tab = request.args.tab ?? (opensPage ? undefined : sessionOf(call)?.tab);
  // One that does not hold its tab could be overtaken between its turn and its lease.
  const holdsTab = turnOf(request) === 'exclusive';
  if (!tab || !holdsTab || !call.workspace.vm.state.hasTag('awake'))
    return useTab(call, { tab: request.args.tab, opensPage }, (page) => runPageTool(request, page.id, call));

  // Most calls find their browser awake, and take their place at the tab while they wait for their lease.
  requireTab(call, tab);
  let noteLeased: () => void = ignore;
  const leased = new Promise<void>((resolve) => (noteLeased = resolve));
  let result: Promise<Block[]>;
  const meanwhile = () => void (result = queueOn(tab, call, orderFor(request, call, leased))).catch(ignore);
  return useBrowser(call, { meanwhile }, () => {
    requireTab(call, tab);
    noteLeased();
    call.letNextIn();
    return result;
  });
}

export function runPageTool(request: PageCall, tab: string, call: Call): Promise<Block[]> {
  const result = queueOn(tab, call, orderFor(request, call));
  call.letNextIn();
  return result;
}

const turnOf = ({ tool }: PageCall): Turn => tools[tool].turn ?? 'exclusive';

function orderFor(request: PageCall, call: Call, leased?: Promise<void>): Order {
  const { capability } = tools[request.tool];
  return {
    turn: turnOf(request),
    capability,
    patienceMs: 'timeout' in request.args ? request.args.timeout : undefined,
    async perform(page, context) {
      if (leased) await leased;
      context.signal.throwIfAborted();
      if (!request.args.tab) (request.tool === 'navigate' ? notePageReplaced : requireOwnPage)(call);
      call.acted = acts(capability);
      const deadline = new Deadline(call.workspace.runtime.clock, context.signal);
      return (await page.run(request, { ...call, deadline })).content;
    },
  };
}
