// The service worker: it keeps the connection to the host, attaches to tabs for it, and reports to the extension's
// pages.
import './jitless.ts';
import { EMPTY_BOARD, isLive, loadSaved, type ConnectionStatus, type Report } from './state.ts';
import { z } from 'zod';
import { ignore } from '../../protocol/abort.ts';
import { cdpCommand, parseMessage, type ToExtension } from '../../protocol/extension.ts';
import { messageOf } from '../../protocol/errors.ts';
import { clip } from '../../protocol/quote.ts';
import { runCommands } from '../../protocol/runs.ts';
import { Downloads } from './downloads.ts';
import { HostConnection } from './host-connection.ts';
import { notifyOf, showQuestions } from './notifications.ts';
import { AttachedTabs } from './attached-tabs.ts';

const pages = new Set<chrome.runtime.Port>();
const downloads = new Downloads((message) => connection?.send(message));
let report: Report = { status: 'waiting', board: EMPTY_BOARD };
let connection: HostConnection | undefined;
let attached: AttachedTabs | undefined;
let detaching: Promise<unknown> = Promise.resolve();

function show(change: Partial<Report>): void {
  report = { ...report, ...change };
  for (const page of pages) page.postMessage(report);
  const { questions, runs } = report.board;
  const isBusy = runs.some(({ status }) => status === 'running');
  void chrome.action.setBadgeText({ text: questions.length ? '?' : isBusy ? '•' : '' });
  void chrome.action.setBadgeBackgroundColor({ color: questions.length ? '#b45309' : '#2563eb' });
  notifyOf(questions);
}

/** Registered only while tabs are attached, as this listener takes part in naming every download. */
function holdDownload(item: chrome.downloads.DownloadItem, proceed: () => void): true {
  void downloads.authorize(item, attached?.justActedOn ?? []).finally(() => proceed());
  return true;
}

function detachAll(): void {
  if (!attached) return;
  chrome.downloads.onDeterminingFilename.removeListener(holdDownload);
  detaching = attached.end();
  attached = undefined;
}

function attachedTabsFor(number: number): AttachedTabs {
  if (attached?.number === number) return attached;
  detachAll();
  chrome.downloads.onDeterminingFilename.addListener(holdDownload);
  const current = connection;
  const send = (message: object) => current?.send({ type: 'cdp', loan: number, message: JSON.stringify(message) });
  return (attached = new AttachedTabs(number, send, detaching));
}

function onMessage(message: ToExtension): void {
  switch (message.type) {
    case 'borrow': {
      const [{ request }, current] = [message, connection];
      return void attachedTabsFor(message.loan)
        .attachSelected()
        .then(
          (target) => current?.send({ type: 'lent', request, target }),
          (error: unknown) => current?.send({ type: 'refused', request, reason: clip(messageOf(error), 500) }),
        );
    }
    case 'cdp': {
      const command = parseMessage(cdpCommand, message.message);
      return void (command && attached?.number === message.loan && attached.command(command));
    }
    case 'return':
      return attached?.number === message.loan ? detachAll() : undefined;
    case 'board':
      return show({ board: message.board });
    case 'download':
      return downloads.answer(message.request, message.allowed);
  }
}

function onStatus(status: ConnectionStatus): void {
  if (status !== 'connected') detachAll();
  if (status !== report.status) show({ status, board: EMPTY_BOARD });
}

async function connect(): Promise<void> {
  const saved = await loadSaved();
  connection?.close();
  connection = saved.enabled && saved.key ? new HostConnection(saved, { onStatus, onMessage }) : undefined;
  onStatus(connection ? 'waiting' : saved.enabled ? 'unpaired' : 'off');
}

chrome.debugger.onEvent.addListener((source, method, params) => {
  const cause = method === 'Page.downloadWillBegin' && attached?.actedOn(source.tabId);
  if (cause) downloads.expect(cause, params);
  attached?.onEvent(source, method, params);
});
chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  if (reason !== 'canceled_by_user') return void attached?.onWithdrawn(tabId);
  // Cancel on the debugging banner detaches from every tab. The runs stop first, or they would fail for want of a tab.
  for (const { id } of report.board.runs.filter(isLive)) connection?.send({ type: 'run.stop', run: id });
  attached?.onDetach(tabId);
});
chrome.notifications.onClicked.addListener(showQuestions);
chrome.webNavigation.onBeforeNavigate.addListener(({ tabId, frameId, url }) => {
  if (frameId === 0) attached?.onNavigation(tabId, url);
});
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) =>
  attached?.onPopUp(sourceTabId, tabId),
);

// Only this extension's own pages can connect: it has no content script, and no listener for other extensions.
chrome.runtime.onConnect.addListener((page) => {
  pages.add(page);
  page.onDisconnect.addListener(() => pages.delete(page));
  page.onMessage.addListener((message) => {
    const command = z.union(runCommands).safeParse(message).data;
    if (command) connection?.send(command);
  });
  page.postMessage(report);
});
chrome.storage.local.onChanged.addListener(() => void connect());
chrome.runtime.onInstalled.addListener(() => {
  void loadSaved().then(({ key }) => (key ? undefined : chrome.runtime.openOptionsPage()));
});

// These start the service worker again after the browser has ended it.
chrome.runtime.onStartup.addListener(ignore);
chrome.alarms.onAlarm.addListener(ignore);
void chrome.alarms.create('redial', { periodInMinutes: 0.5 });

void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
void chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' }).catch(ignore);
void connect();
