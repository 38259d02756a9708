// The service worker: it keeps the link to the host, lends tabs over it, and tells the extension's pages what goes on.
import { EMPTY_BOARD, loadSaved, type LinkStatus, type Report } from './state.ts';
import { z } from 'zod';
import { ignore } from '../../protocol/abort.ts';
import { cdpCommand, parseMessage, type ToExtension } from '../../protocol/extension.ts';
import { messageOf } from '../../protocol/errors.ts';
import { runCommands } from '../../protocol/runs.ts';
import { Downloads } from './downloads.ts';
import { Link } from './host-connection.ts';
import { AttachedTabs } from './attached-tabs.ts';

const pages = new Set<chrome.runtime.Port>();
const downloads = new Downloads((message) => link?.send(message));
let report: Report = { status: 'waiting', board: EMPTY_BOARD };
let link: Link | undefined;
let loan: AttachedTabs | undefined;
let returning: Promise<unknown> = Promise.resolve();

function show(change: Partial<Report>): void {
  report = { ...report, ...change };
  for (const page of pages) page.postMessage(report);
  const { questions, runs } = report.board;
  const isBusy = runs.some(({ status }) => status === 'running');
  void chrome.action.setBadgeText({ text: questions.length ? '?' : isBusy ? '•' : '' });
  void chrome.action.setBadgeBackgroundColor({ color: questions.length ? '#b45309' : '#2563eb' });
}

/** It is registered only during a loan, as it has a say in the name of every download. */
function holdDownload(item: chrome.downloads.DownloadItem, goOn: () => void): true {
  void downloads.judge(item).finally(() => goOn());
  return true;
}

function endLoan(): void {
  if (!loan) return;
  chrome.downloads.onDeterminingFilename.removeListener(holdDownload);
  returning = loan.end();
  loan = undefined;
}

function loanNumbered(number: number): AttachedTabs {
  if (loan?.number === number) return loan;
  endLoan();
  chrome.downloads.onDeterminingFilename.addListener(holdDownload);
  const own = link;
  const send = (message: object) => own?.send({ type: 'cdp', loan: number, message: JSON.stringify(message) });
  return (loan = new AttachedTabs(number, send, returning));
}

function onMessage(message: ToExtension): void {
  switch (message.type) {
    case 'borrow': {
      const [{ request }, own] = [message, link];
      return void loanNumbered(message.loan)
        .lendSelected()
        .then(
          (target) => own?.send({ type: 'lent', request, target }),
          (error: unknown) => own?.send({ type: 'refused', request, reason: messageOf(error).slice(0, 500) }),
        );
    }
    case 'cdp': {
      const command = parseMessage(cdpCommand, message.message);
      return void (command && loan?.number === message.loan && loan.command(command));
    }
    case 'return':
      return loan?.number === message.loan ? endLoan() : undefined;
    case 'board':
      return show({ board: message.board });
    case 'download':
      return downloads.answer(message.request, message.allowed);
  }
}

function onStatus(status: LinkStatus): void {
  if (status !== 'connected') endLoan();
  if (status !== report.status) show({ status, board: EMPTY_BOARD });
}

async function connect(): Promise<void> {
  const saved = await loadSaved();
  link?.close();
  link = saved.enabled && saved.key ? new Link(saved, { onStatus, onMessage }) : undefined;
  onStatus(link ? 'waiting' : saved.enabled ? 'unpaired' : 'off');
}

chrome.debugger.onEvent.addListener((source, method, params) => {
  const cause = method === 'Page.downloadWillBegin' && loan?.actedOn(source.tabId);
  if (cause) downloads.expect(cause, params);
  loan?.onEvent(source, method, params);
});
chrome.debugger.onDetach.addListener(({ tabId }) => loan?.onDetach(tabId));
chrome.webNavigation.onBeforeNavigate.addListener(({ tabId, frameId, url }) => {
  if (frameId === 0) loan?.onNavigation(tabId, url);
});
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) =>
  loan?.onPopUp(sourceTabId, tabId),
);

// Only this extension's own pages can connect: it has no content script, and is not externally connectable.
chrome.runtime.onConnect.addListener((page) => {
  pages.add(page);
  page.onDisconnect.addListener(() => pages.delete(page));
  page.onMessage.addListener((message) => {
    const command = z.union(runCommands).safeParse(message).data;
    if (command) link?.send(command);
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
