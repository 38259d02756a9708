// A shim keeps its session's state, because a host can lose its journal, and a workspace forgets sessions that stay away.
import { isPersonsTab, type WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import type { EventOf, Loss } from '../../protocol/events.ts';
import type { JoinRequest, ResumeState } from '../../protocol/requests.ts';

export function resumeStateOf({ browser, sessions, refsReserved }: WorkspaceModel, session: string): ResumeState {
  const { served, pageLost, news, tab } = sessions[session] ?? {};
  return {
    hadPage: Boolean(served || pageLost),
    refsReserved,
    tab: tab ?? undefined,
    browser: served ? browser?.id : undefined,
    pageLost: pageLost ?? undefined,
    isTold: !news || news === 'tabClosed',
  };
}

/** Returns the events by which a session joins, and gets back what its shim remembers. `lossOf` says why a browser went. */
export function joiningEvents(
  model: WorkspaceModel,
  { session, durable, memo }: Pick<JoinRequest, 'session' | 'durable' | 'memo'>,
  lossOf: (browser: string) => Loss | undefined,
): EventOf<'workspace'>[] {
  const joined = { type: 'session.joined', session, durable } as const;
  if (!memo?.hadPage) return [{ ...joined, hadPage: false }];
  const { tab, browser, pageLost, isTold } = memo;
  const isTabOpen = model.tabs.some(({ id }) => id === tab);
  const asRemembered = { ...joined, hadPage: pageLost !== undefined, loss: pageLost, isTold };
  if (!isTabOpen && browser === undefined) return [{ ...asRemembered, hadPage: true }];
  const known = model.sessions[session];
  if (!isTabOpen && browser !== model.browser?.id) {
    const loss = lossOf(browser ?? '');
    // A journal with a gap may end at an earlier loss, which the session was told of and has since moved on from.
    const isOutdated = !loss && known?.pageLost && !known.news && known.connections === 0;
    return [...(isOutdated ? [{ type: 'page.replaced', session } as const] : []), { ...joined, hadPage: true, loss }];
  }

  const events: EventOf<'workspace'>[] = [asRemembered];
  if (!known?.served) events.push({ type: 'session.served', session });
  if (!tab || known?.tab) return events;
  const owns = !isPersonsTab(model, tab, session);
  return [...events, isTabOpen ? { type: 'tab.assigned', session, tab, owns } : { type: 'session.missedTab', session }];
}
