import { setMaxListeners } from 'node:events';
import { PortholeError } from '../../../../protocol/errors.ts';
import { BORROWED } from '../../../../protocol/own-browser.ts';
import { text, type Block, type ToolOutput } from '../../../../protocol/result.ts';
import type { PageCall } from '../../../../protocol/tools/page-tools.ts';
import type { CallContext, Page, PageChange } from '../driver.ts';
import { inputCheck, judged } from '../targets/target-check.ts';
import { pick } from '../picker/pick.ts';
import { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { abortable } from '../cdp/waiting.ts';
import { needsNoPage, runsUnderDialog, runTool, startsWatch, timeoutOf } from './tools.ts';

const CLOSE_RETRY_MS = 1_000;

/** One tab as the actors see it. Whatever a call is waiting for, a dialog, a crash or the tab's end cuts it short. */
export class CdpPage implements Page {
  readonly id: string;

  constructor(readonly tab: Tab) {
    this.id = tab.id;
    const { owner, ended } = tab.browser;
    tab.lifecycleListeners.add((change) => {
      if (!ended.aborted) owner.tabChanged(this, change);
    });
  }

  get isBorrowed(): boolean {
    return this.tab.target.subtype === BORROWED;
  }

  get dialog(): string | undefined {
    return this.tab.dialogs.description;
  }

  describe(): Promise<{ title: string; url: string }> {
    const { tab } = this;
    return tab.describe().catch(() => ({ title: '', url: tab.frames.main.url }));
  }

  async run(request: PageCall, context: CallContext): Promise<ToolOutput> {
    const endsOn: PageChange[] = needsNoPage(request) ? ['closed'] : ['closed', 'crashed', 'dialog.opened'];
    if (this.dialog && !runsUnderDialog(request)) throw this.#errorFor('dialog.opened');
    const { checkTarget, mayDownload } = context;
    if (mayDownload) this.tab.browser.heldDownloads.judgeBy(this.tab, mayDownload);
    try {
      const content = await this.#interruptible(context, timeoutOf(request), endsOn, async (call) => {
        const { change } = this.tab.browser.screen;
        if (change) await call.wait(change);
        if (!checkTarget) return runTool(call, request);
        call.inputCheck = inputCheck(call, checkTarget);
        return runTool(call, await judged(call, request, checkTarget));
      });
      return { content };
    } finally {
      if (startsWatch(request) && !this.dialog) this.tab.watch?.end();
    }
  }

  pick(context: CallContext): Promise<Block[] | undefined> {
    return this.#interruptible(context, 0, ['closed', 'crashed'], pick);
  }

  recordBodies(on: boolean): void {
    this.tab.network.recordsBodies = on;
  }

  async close(): Promise<void> {
    const { session, browser, target, changes } = this.tab;
    // A request to close is lost if it meets a navigation that is just committing.
    while (!session.closed) {
      browser.session.tell('Target.closeTarget', { targetId: target.targetId });
      await changes.until(() => session.closed, CLOSE_RETRY_MS, new AbortController().signal);
    }
  }

  async #interruptible<Result>(
    context: CallContext,
    timeoutMs: number,
    endsOn: PageChange[],
    work: (call: PageOperation) => Promise<Result>,
  ): Promise<Result | Block[]> {
    const { tab } = this;
    context.deadline.signal.throwIfAborted();
    if (tab.session.closed) throw this.#errorFor('closed');
    const stop = new AbortController();
    // A call waits on each of a page's frames at once.
    setMaxListeners(0, stop.signal);
    const call = new PageOperation(tab, stop.signal, context.files, timeoutMs);
    let effect: string | undefined;
    const interrupt = (change: PageChange) => {
      if (!endsOn.includes(change) || stop.signal.aborted) return;
      const error = this.#errorFor(change);
      if (call.done && error.code === 'DIALOG_OPEN') effect = `${call.done}.\n${error.message}`;
      if (call.done && error.code === 'TAB_NOT_FOUND') effect = `${call.done}.\nThe tab closed.`;
      stop.abort(error);
    };
    tab.lifecycleListeners.add(interrupt);
    try {
      return await abortable(abortable(work(call), stop.signal), context.deadline.signal);
    } catch (error) {
      if (effect) return [text(effect)];
      throw error;
    } finally {
      tab.lifecycleListeners.delete(interrupt);
      stop.abort(CALL_OVER);
    }
  }

  #errorFor(change: PageChange): PortholeError {
    const { ended } = this.tab.browser;
    if (ended.reason instanceof PortholeError) return ended.reason;
    if (change === 'crashed') return new PortholeError('PAGE_CRASHED', 'The page crashed. Use browser_reload.');
    if (change === 'closed')
      return new PortholeError('TAB_NOT_FOUND', `Tab ${this.id} has closed. See browser_list_tabs for the others.`);
    return new PortholeError('DIALOG_OPEN', `The page shows ${this.dialog ?? ''}. Answer it with browser_dialog.`);
  }
}

const CALL_OVER = new PortholeError('CANCELLED', 'The call is over. Make another.');
