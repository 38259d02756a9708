import pLimit from 'p-limit';
import { z } from 'zod';
import { ignore } from '../../protocol/abort.ts';
import type { CdpCommand } from '../../protocol/extension.ts';
import { BORROWED, FOREIGN_FRAME, FOREIGN_FRAME_ADVICE } from '../../protocol/own-browser.ts';
import { messageOf } from '../../protocol/errors.ts';
import { clip } from '../../protocol/quote.ts';
import { forHost, isWebAddress, refusalOf } from './policy.ts';

const MAX_ATTACHED_TABS = 30;

/** A tab or download that appears this soon after the host's input is attributed to the host, not the person. */
const ATTRIBUTION_MS = 10_000;

const ACTING = /^(Input\.(dispatch|insert)|Page\.(navigate|reload))/;

/** How `chrome.debugger` refuses a tab that holds another extension's frame, and fails a command that a detach cuts off. */
const HAS_FOREIGN_FRAME = /URL of different extension/;
const IS_DETACHED = /^(Detached while handling|Debugger is not attached)/;

const childEvent = z.object({ sessionId: z.string() });

export interface AttachedTab {
  tabId: number;
  target: string;
  /** The CDP session id by which the host addresses the tab. */
  session: string;
  /** The host opened it, so the host may close it. */
  isOurs: boolean;
  actedAt: number;
}

/**
 * The tabs that the debugger is attached to for the host. To the host this looks like a browser with only these tabs:
 * it emulates the browser-level CDP session, and forwards each tab's commands to `chrome.debugger`.
 */
export class AttachedTabs {
  readonly #tabs = new Map<number, AttachedTab>();
  /** Maps each CDP session to its tab, including the sessions of frames and workers. */
  readonly #sessions = new Map<string, AttachedTab>();
  /** Serializes attaching, so that two requests for one tab attach to it once. */
  readonly #mutex = pLimit(1);
  #hasEnded = false;

  /** `after` resolves when the previous instance has detached, which it must before its tabs can be attached again. */
  constructor(
    readonly number: number,
    private readonly send: (message: object) => void,
    after: Promise<unknown>,
  ) {
    void this.#mutex(() => after);
  }

  async attachSelected(): Promise<string> {
    const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    if (tab?.id === undefined || !isWebAddress(tab.url)) {
      throw new Error(
        "The selected tab shows no web page, and only a web page can be lent. Ask the person to select the task's tab, and call again.",
      );
    }
    const attached = await this.#attach(tab.id, { isOurs: false }).catch((error: unknown) => {
      if (HAS_FOREIGN_FRAME.test(messageOf(error))) throw new Error(FOREIGN_FRAME_ADVICE, { cause: error });
      const problem = `The browser does not lend the selected tab: ${clip(messageOf(error), 200).replace(/\.$/, '')}`;
      throw new Error(`${problem}. Ask the person to select another, and call again.`, { cause: error });
    });
    return attached.target;
  }

  /** Returns the tab if it is attached and the host has just acted on it. */
  actedOn(tabId: number | undefined): AttachedTab | undefined {
    const tab = this.#tabs.get(tabId ?? -1);
    return tab && Date.now() - tab.actedAt < ATTRIBUTION_MS ? tab : undefined;
  }

  /** The tabs that the host has just acted on. */
  get justActedOn(): AttachedTab[] {
    return [...this.#tabs.keys()].flatMap((tabId) => this.actedOn(tabId) ?? []);
  }

  onPopUp(sourceTabId: number, tabId: number): void {
    const opener = this.actedOn(sourceTabId);
    if (opener) this.#attach(tabId, { isOurs: true, opener }).catch(ignore);
  }

  onEvent({ tabId = -1, sessionId }: chrome.debugger.DebuggerSession, method: string, given?: object): void {
    const tab = this.#tabs.get(tabId);
    const params = tab && forHost(method, given);
    if (!params) return;
    const child = method.startsWith('Target.') && childEvent.safeParse(params).data?.sessionId;
    if (child && method === 'Target.attachedToTarget') this.#sessions.set(child, tab);
    else if (child) this.#sessions.delete(child);
    this.send({ method, params, sessionId: sessionId ?? tab.session });
  }

  /** Chromium detaches from a tab that navigates to a `chrome:` page, but not from one that navigates to a file. */
  onNavigation(tabId: number, url: string): void {
    if (!this.#tabs.has(tabId) || !url.startsWith('file:')) return;
    this.onDetach(tabId);
    chrome.debugger.detach({ tabId }).catch(ignore);
  }

  /** Chromium gives one reason, `target_closed`, for a tab that has closed and for one that it withholds. */
  async onWithdrawn(tabId: number): Promise<void> {
    const now = await chrome.tabs.get(tabId).catch(ignore);
    const tab = this.#tabs.get(tabId);
    if (!tab) return;
    if (now && isWebAddress(now.pendingUrl ?? now.url))
      this.send({ method: 'Inspector.detached', params: { reason: FOREIGN_FRAME }, sessionId: tab.session });
    this.onDetach(tabId);
    await chrome.debugger.detach({ tabId }).catch(ignore);
  }

  /** Tells the host that the tab is no longer lent. */
  onDetach(tabId: number | undefined): void {
    const tab = this.#tabs.get(tabId ?? -1);
    if (!tab) return;
    this.#tabs.delete(tab.tabId);
    for (const [session, owner] of this.#sessions) if (owner === tab) this.#sessions.delete(session);
    this.send({ method: 'Target.detachedFromTarget', params: { sessionId: tab.session, targetId: tab.target } });
  }

  async command({ id, method, params, sessionId }: CdpCommand): Promise<void> {
    try {
      const result = await (sessionId ? this.#inTab(sessionId, method, params) : this.#inBrowser(method, params));
      this.send({ id, result: result ?? {}, sessionId });
    } catch (error) {
      this.send({ id, error: { message: protocolMessageOf(error) }, sessionId });
    }
  }

  /** Detaches from every tab, and closes none. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.#mutex(ignore);
    const tabs = [...this.#tabs.keys()];
    this.#tabs.clear();
    this.#sessions.clear();
    await Promise.all(tabs.map((tabId) => chrome.debugger.detach({ tabId }).catch(ignore)));
  }

  async #inTab(session: string, method: string, params: Record<string, unknown> | undefined): Promise<unknown> {
    const tab = this.#sessions.get(session);
    if (!tab || this.#hasEnded) throw new Error('The target has closed');
    const refusal = refusalOf(method, params);
    if (refusal) throw new Error(refusal);
    if (ACTING.test(method) || params?.userGesture === true) tab.actedAt = Date.now();
    const target = { tabId: tab.tabId, sessionId: session === tab.session ? undefined : session };
    try {
      return await chrome.debugger.sendCommand(target, method, params);
    } catch (error) {
      // The host learns why the tab has gone before it sees the command fail.
      const isWithdrawn = [HAS_FOREIGN_FRAME, IS_DETACHED].some((words) => words.test(messageOf(error)));
      if (isWithdrawn && !target.sessionId) await this.onWithdrawn(tab.tabId);
      throw error;
    }
  }

  async #inBrowser(method: string, params: Record<string, unknown> = {}): Promise<unknown> {
    const named = () => {
      const tab = [...this.#tabs.values()].find(({ target }) => target === params.targetId);
      if (!tab) throw new Error('No such tab is lent');
      return tab;
    };
    switch (method) {
      case 'Browser.getVersion':
        return { userAgent: navigator.userAgent };
      // No-ops: attached tabs are always announced, and downloads go to the person's usual folder.
      case 'Target.setAutoAttach':
      case 'Browser.setDownloadBehavior':
        return {};
      case 'Target.getTargetInfo':
        return { targetInfo: await infoOf(named().tabId) };
      case 'Target.createTarget': {
        if (params.url !== 'about:blank' || this.#tabs.size >= MAX_ATTACHED_TABS)
          throw new Error(`The extension opens only blank tabs, and lends ${MAX_ATTACHED_TABS} at most`);
        const { id = -1 } = await chrome.tabs.create({ url: 'about:blank' });
        return { targetId: (await this.#attach(id, { isOurs: true })).target };
      }
      case 'Target.closeTarget': {
        const { tabId, isOurs } = named();
        await (isOurs ? chrome.tabs.remove(tabId) : chrome.debugger.detach({ tabId }));
        this.onDetach(tabId);
        return {};
      }
      default:
        throw new Error(`The extension does not allow ${method}`);
    }
  }

  #attach(tabId: number, { isOurs, opener }: { isOurs: boolean; opener?: AttachedTab }): Promise<AttachedTab> {
    return this.#mutex(async () => {
      const known = this.#tabs.get(tabId);
      if (known) return known;
      if (this.#hasEnded || this.#tabs.size >= MAX_ATTACHED_TABS) throw new Error('No more tabs can be lent now');
      const targetInfo = { ...(await infoOf(tabId)), openerId: opener?.target, subtype: isOurs ? undefined : BORROWED };
      await chrome.debugger.attach({ tabId }, '1.3');
      const tab = { tabId, target: targetInfo.targetId, session: crypto.randomUUID(), isOurs, actedAt: 0 };
      this.#tabs.set(tabId, tab);
      this.#sessions.set(tab.session, tab);
      const params = { sessionId: tab.session, targetInfo, waitingForDebugger: false };
      this.send({ method: 'Target.attachedToTarget', params });
      return tab;
    });
  }
}

async function infoOf(tabId: number) {
  const target = (await chrome.debugger.getTargets()).find((each) => each.tabId === tabId);
  if (!target) throw new Error('The target has closed');
  return { targetId: target.id, type: 'page', title: target.title, url: target.url, attached: true };
}

/** `chrome.debugger` reports CDP errors as JSON text. */
function protocolMessageOf(error: unknown): string {
  const text = messageOf(error);
  const inner = /^\{"code":-?\d+,"message":("(?:[^"\\]|\\.)*")/.exec(text)?.[1];
  return inner ? String(JSON.parse(inner)) : text;
}
