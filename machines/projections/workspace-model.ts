// A workspace's sessions and tabs, as a projection of the events that its chart receives.
import { produce, type Draft } from 'immer';
import type { EventOf, Loss } from '../../protocol/events.ts';
import type { BrowserSpec } from '../../protocol/settings.ts';
import { including, without } from './id-lists.ts';

export interface Session {
  connections: number;
  /** Whether the session keeps its tabs while it is disconnected. */
  durable: boolean;
  tab: string | null;
  /** Whether the session has used the current browser, and so must be notified if that is lost. */
  served: boolean;
  /** Why the session's page is gone. Cleared when the session opens another. */
  pageLost: Loss | null;
  /** The pending notice for the session's next result. `news` is the stored name. */
  news: Loss | 'tabClosed' | null;
}

export interface Tab {
  id: string;
  opener: string | null;
  /** The session that first took this tab or its opener. */
  owner: string | null;
  /** Set once the person has opened or used the tab. Only its owner's navigations then replace its page. */
  isClaimed?: true;
}

export interface WorkspaceModel {
  browser: (BrowserSpec & { id: string }) | null;
  tabs: Tab[];
  /** The attention chart decides this, except that a tab which closes gives way to its opener or the last tab. */
  onShow: string | null;
  /** The tabs whose agents have left, oldest first, until a session or the person takes them. */
  abandoned?: string[];
  /** In order of joining, with the latest last. */
  sessions: Record<string, Session>;
  /** No ref above this number has been issued. */
  refsReserved: number;
  keepsProfile: boolean;
}

export const emptyModel: WorkspaceModel = {
  browser: null,
  tabs: [],
  onShow: null,
  sessions: {},
  refsReserved: 0,
  keepsProfile: false,
};

const newSession: Session = { connections: 0, durable: false, tab: null, served: false, pageLost: null, news: null };

export const holders = ({ sessions, tabs }: WorkspaceModel, tab: string): string[] =>
  Object.entries(sessions)
    .filter(([id, session]) => session.tab === tab || tabs.some((one) => one.id === tab && one.owner === id))
    .map(([id]) => id);

/** The tab that a session without one may take: the one on show, unless another session holds it. */
export const freeTabFor = (model: WorkspaceModel, session: string): string | null =>
  model.onShow && holders(model, model.onShow).every((holder) => holder === session) ? model.onShow : null;

/** Whether the person has used this tab, and the session does not own it. */
export const isPersonsTab = ({ tabs }: WorkspaceModel, tab: string | null | undefined, session: string): boolean =>
  tabs.some(({ id, isClaimed, owner }) => id === tab && isClaimed && owner !== session);

/** A tab, then its opener, and so on. */
export function lineageOf(model: WorkspaceModel, tab: string | null): string[] {
  const found = model.tabs.find(({ id }) => id === tab);
  return found ? [found.id, ...lineageOf(model, found.opener)] : [];
}

export const project = (model: WorkspaceModel, event: EventOf<'workspace'>): WorkspaceModel =>
  produce(model, (draft) => {
    if ('session' in event) changeSession(draft, event);
    else changeBrowser(draft, event);
  });

function changeSession(model: Draft<WorkspaceModel>, event: Extract<EventOf<'workspace'>, { session: string }>): void {
  const { [event.session]: session, ...others } = model.sessions;
  if (event.type === 'session.joined') {
    const joined = { ...(session ?? newSession), durable: event.durable, connections: (session?.connections ?? 0) + 1 };
    // The shim remembers a page that this host does not: the session was forgotten, or the journal lost with the last host.
    if (event.hadPage && !joined.served && !joined.pageLost) {
      joined.pageLost = event.loss ?? 'hostEnded';
      joined.news = event.isTold ? null : joined.pageLost;
    }
    model.sessions = { ...others, [event.session]: joined };
  }
  if (!session) return;
  switch (event.type) {
    case 'session.left':
      session.connections -= 1;
      if (session.connections === 0 && !session.durable) release(model, event.session, session);
      return;
    case 'session.forgotten':
      release(model, event.session, session);
      model.sessions = others;
      return;
    case 'session.served':
      session.served = true;
      return;
    case 'session.told':
      session.news = null;
      return;
    case 'session.missedTab':
      session.news ??= 'tabClosed';
      return;
    case 'page.replaced':
      session.pageLost = null;
      return;
    case 'tab.assigned': {
      const tab = model.tabs.find(({ id }) => id === event.tab);
      if (!tab) return;
      if (event.owns) tab.owner ??= event.session;
      if (event.owns) adopt(model, tab.id);
      session.tab = tab.id;
    }
  }
}

function release(model: Draft<WorkspaceModel>, id: string, session: Draft<Session>): void {
  session.tab = null;
  for (const tab of model.tabs) if (tab.owner === id) tab.owner = null;
}

function adopt(model: Draft<WorkspaceModel>, tab: string): void {
  model.abandoned &&= without(model.abandoned, tab);
}

function changeBrowser(model: Draft<WorkspaceModel>, event: Exclude<EventOf<'workspace'>, { session: string }>): void {
  switch (event.type) {
    case 'browser.started':
      model.browser = { id: event.browser, isolation: event.isolation, network: event.network };
      model.onShow = null;
      return;
    case 'browser.gone':
      Object.assign(model, { browser: null, tabs: [], onShow: null });
      delete model.abandoned;
      for (const session of Object.values(model.sessions)) {
        if (session.served)
          Object.assign(session, { tab: null, served: false, pageLost: event.loss, news: event.loss });
      }
      return;
    case 'tab.opened':
      model.tabs.push({
        id: event.tab,
        opener: event.opener,
        owner: model.tabs.find(({ id }) => id === event.opener)?.owner ?? null,
      });
      if (event.opener && model.abandoned?.includes(event.opener)) model.abandoned.push(event.tab);
      return;
    case 'tab.shown':
      if (model.tabs.some(({ id }) => id === event.tab)) model.onShow = event.tab;
      return;
    case 'tab.claimed':
      for (const tab of model.tabs) if (tab.id === event.tab) tab.isClaimed = true;
      return adopt(model, event.tab);
    case 'tab.abandoned':
      model.abandoned = including(model.abandoned ?? [], event.tab);
      return;
    case 'run.ended':
      return;
    case 'tab.closed':
      adopt(model, event.tab);
      return closeTab(model, event.tab);
    case 'refs.reserved':
      model.refsReserved = Math.max(model.refsReserved, event.upTo);
      return;
    case 'profile.changed':
      model.keepsProfile = event.keep;
  }
}

/** A session on the closed tab moves to its opener, or else to the session's newest tab. */
function closeTab(model: Draft<WorkspaceModel>, closed: string): void {
  const openerId = model.tabs.find(({ id }) => id === closed)?.opener;
  model.tabs = model.tabs.filter(({ id }) => id !== closed);
  const opener = model.tabs.find(({ id }) => id === openerId);
  if (model.onShow === closed) model.onShow = (opener ?? model.tabs.at(-1))?.id ?? null;
  for (const [id, session] of Object.entries(model.sessions)) {
    if (session.tab !== closed) continue;
    const own = model.tabs.filter(({ owner }) => owner === id);
    session.tab = (own.find((tab) => tab === opener) ?? own.at(-1))?.id ?? null;
    session.news ??= 'tabClosed';
  }
}
