import { freeTabFor, isPersonsTab } from '../../../machines/projections/workspace-model.ts';
import type { ToolOutput } from '../../../protocol/result.ts';
import { acts, ACTION_TIMEOUT_MS, type PageToolDefinition } from '../../../protocol/tools/definition.ts';
import { pageTools, type PageCall } from '../../../protocol/tools/page-tools.ts';
import type { CallContext, Page } from '../../adapters/page/driver.ts';
import { browserRestarted } from '../../adapters/source/losses.ts';
import { personIsUsing, tabNotFound } from '../../tab/refusals.ts';
import type { Lease } from '../../vm/vm.ts';
import { noteAction, noteSwitch } from '../../workspace/following.ts';
import { readerOf, type Call, type Caller } from './call.ts';
import { useBrowser } from './use-browser.ts';

type Who = Pick<Caller, 'workspace' | 'session' | 'task'>;

const sessionOf = ({ workspace, session }: Who) => workspace.model.sessions[session];

/** The tab that a call works on unless it names another: its task's, or else its session's. */
export const currentTabOf = (who: Who): string | undefined => who.task?.current ?? sessionOf(who)?.tab ?? undefined;

/** Rule 9: a call that was meant for a page that has gone never runs on a blank one. */
function requireOwnPage(who: Who): void {
  const lost = sessionOf(who)?.pageLost;
  if (lost) throw browserRestarted(lost);
}

/** Throws unless the workspace has this tab. It starts no browser to find out. */
export function requireTab(who: Who, tab: string): void {
  if (who.workspace.model.tabs.some(({ id }) => id === tab))
    return who.workspace.abandonedTabs.noteVisit(tab, who.session);
  requireOwnPage(who);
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
    // A session with a tab but no page has a navigation queued, so its page is checked in this call's turn instead.
    else if (!opensPage && !sessionOf(call)?.tab) requireOwnPage(call);
  };
  check();
  return useBrowser(call, { anyBrowser: opensPage && !tab }, async (lease) => {
    check();
    const id = tab ?? (await ownTab(call, lease, opensPage));
    const page = lease.browser.tabs.get(id);
    if (!page) throw tabNotFound(id, 'has just closed');
    call.step?.setTab(id);
    return work(page);
  });
}

/** A session may read a tab that the person has shown it, but opens its pages in a tab of its own. */
async function ownTab(call: Call, lease: Lease, opensPage: boolean): Promise<string> {
  const { model } = call.workspace;
  const current = sessionOf(call)?.tab;
  const offered = current ?? freeTabFor(model, call.session);
  // A session is a named user only by its own choice.
  const isOtherUsers = !current && lease.browser.tabs.get(offered ?? '')?.user !== undefined;
  if (opensPage && (isOtherUsers || isPersonsTab(model, offered, call.session)))
    return takeTab(call, lease, { fresh: true });
  return current ?? takeTab(call, lease);
}

/** Gives the session a current tab: an existing one if that is free, or else, and always with `fresh`, a new one. */
export async function takeTab(
  call: Call,
  { pages }: Lease,
  { fresh = false, user }: { fresh?: boolean; user?: string } = {},
): Promise<string> {
  const { workspace, session, deadline } = call;
  const existing = async () =>
    (await workspace.source.borrowSelectedTab?.(pages))?.id ?? freeTabFor(workspace.model, session);
  const lock = workspace.choosingTabs.lock(deadline.signal);
  try {
    await lock.acquired;
    const tab = (fresh ? null : await existing()) ?? (await pages.openTab(user)).id;
    await workspace.runtime.events.flush();
    deadline.signal.throwIfAborted();
    makeCurrent(tab, call, { owns: fresh || !isPersonsTab(workspace.model, tab, session) });
    return tab;
  } finally {
    lock.release();
  }
}

export function makeCurrent(tab: string, { workspace, session, task }: Who, { owns = true } = {}): void {
  if (task) task.moveTo(tab);
  else workspace.record({ type: 'tab.assigned', session, tab, owns });
  noteSwitch(workspace, session, tab);
}

/** Records that the session has moved on from a page that it lost, so its calls are no longer refused. */
export function notePageReplaced(who: Who): void {
  if (!who.task && sessionOf(who)?.pageLost) who.workspace.record({ type: 'page.replaced', session: who.session });
}

/** Queues a page tool at a tab's actor, and waits for its output. The call must hold a lease. */
export function queuePageTool(request: PageCall, tab: string, call: Call): Promise<ToolOutput> {
  const definition: PageToolDefinition = pageTools[request.tool];
  const { turn } = definition;
  const capability = definition.capabilityFor?.(request.args) ?? definition.capability;
  const { workspace, session, id, deadline, files, checkTarget, mayDownload } = call;
  const output = workspace.jobs.queue(tab, {
    id,
    deadline,
    capability,
    turn,
    timeoutMs: ('timeout' in request.args ? request.args.timeout : undefined) ?? ACTION_TIMEOUT_MS,
    async run(page, ownDeadline) {
      ownDeadline.signal.throwIfAborted();
      if (!request.args.tab) (request.tool === 'navigate' ? notePageReplaced : requireOwnPage)(call);
      if (
        capability === 'navigate' &&
        isPersonsTab(workspace.model, tab, session) &&
        !workspace.attention.mayRemove(tab)
      )
        throw personIsUsing('tab');
      call.acted = acts(capability);
      if (call.acted) noteAction(workspace, session, tab);
      call.pagesUsed?.add(page);
      const { step } = call;
      const onLate: CallContext['onLate'] =
        step && call.acted ? (found) => workspace.steps.addLate(step.n, found) : undefined;
      return page.run(request, {
        deadline: ownDeadline,
        files,
        checkTarget,
        mayDownload,
        onLate,
        reader: readerOf(call),
        maxResultBytes: call.settings.maxResultBytes,
      });
    },
  });
  call.letNextIn();
  return output;
}
