import { setMaxListeners } from 'node:events';
import type { Deadline } from '../../../../protocol/deadline.ts';
import { PortholeError, type ErrorCode } from '../../../../protocol/errors.ts';
import type { News } from '../../../../protocol/observations.ts';
import { BORROWED, FOREIGN_FRAME, FOREIGN_FRAME_ADVICE } from '../../../../protocol/own-browser.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { Effect } from '../../../../protocol/steps.ts';
import type { PageCall } from '../../../../protocol/tools/page-tools.ts';
import { optional, type Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type {
  BrowserOwner,
  CallContext,
  Mark,
  MarkContext,
  Page,
  PageChange,
  PickContext,
  RouteRules,
} from '../driver.ts';
import { Aftermath } from '../news/aftermath.ts';
import { TabNews } from '../news/tab-news.ts';
import { mark, pick } from '../picker/pick.ts';
import { WarmUp } from '../snapshot/warm-up.ts';
import { failIfInputLost } from '../tab/lost-input.ts';
import { PageOperation } from '../tab/operation.ts';
import { learnHeldSecrets } from '../tab/secret-entry.ts';
import type { Tab } from '../tab/tab.ts';
import { dialogNotice, outputOf } from '../text/effect-text.ts';
import type { Filming, FilmListener } from '../video.ts';
import { focusedElement } from '../view/hit-test.ts';
import type { HeldDownloads } from './held-downloads.ts';
import { runTool, timeoutOf, traitsOf } from './tools.ts';

const CLOSE_RETRY_MS = 1_000;
const CARET_TIMEOUT_MS = 500;

const CALL_OVER = new PortholeError('CANCELLED', 'The call is over. Make another.');

/** A dialog opened, or the tab closed. */
class Interrupted extends PortholeError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly interruption: Effect['interruption'],
  ) {
    super(code, message);
  }
}

/** One tab as the actors see it. A dialog, a crash or the tab's closing interrupts whatever a call is waiting for. */
export class CdpPage implements Page {
  readonly id: string;
  readonly aftermath: Aftermath;
  lossCause: string | undefined;
  readonly #news: TabNews;
  readonly #warmUp: WarmUp;

  constructor(
    readonly tab: Tab,
    private readonly owner: Pick<BrowserOwner, 'tabChanged' | 'stayAwake'>,
    private readonly heldDownloads: HeldDownloads,
    private readonly browserSession: Session,
  ) {
    this.id = tab.id;
    this.#news = new TabNews(tab);
    this.#warmUp = new WarmUp(tab);
    this.aftermath = new Aftermath(tab, this.#news);
    tab.session.on('Inspector.detached', ({ reason }) => {
      if (reason === FOREIGN_FRAME) this.lossCause = FOREIGN_FRAME_ADVICE;
    });
    tab.lifecycleListeners.add((change) => {
      if (!tab.browser.ended.aborted) owner.tabChanged(this, change);
    });
  }

  get isBorrowed(): boolean {
    return this.tab.target.subtype === BORROWED;
  }

  get user(): string | undefined {
    return this.tab.user.name;
  }

  get routeRules(): RouteRules | undefined {
    return this.tab.routing.rules;
  }

  requireRoutable(): void {
    const refusal = this.tab.privacy.routeRefusal;
    if (refusal) throw refusal;
  }

  get url(): string {
    return this.tab.frames.main.url;
  }

  get dialog(): string | undefined {
    return this.tab.dialogs.description;
  }

  describe(): Promise<{ title: string; url: string }> {
    const { tab } = this;
    return tab.describe().catch(() => ({ title: '', url: tab.frames.main.url }));
  }

  async run(request: PageCall, context: CallContext): Promise<ToolOutput> {
    const { tab } = this;
    const { needs, startsWatch } = traitsOf(request);
    this.#warmUp.cancel();
    if (request.tool !== 'snapshot') tab.lateCheck.flush();
    const reader = context.reader && this.#news.readerFor(context.reader);
    if (this.dialog && needs === 'page') throw this.#errorFor('dialog.opened');
    if (startsWatch || request.tool === 'evaluate' || request.tool === 'audit') tab.requests.isAgentDriving = true;
    if (context.mayDownload) this.heldDownloads.setPolicy(tab, context.mayDownload);
    if (context.onLate) this.aftermath.follow(context.onLate);
    const endsOn: PageChange[] = needs === 'log' ? ['closed'] : ['closed', 'crashed', 'dialog.opened'];
    try {
      return await this.#interruptible(context.deadline, endsOn, async (deadline) => {
        const operation = new PageOperation(tab, deadline, context.files, timeoutOf(request), context.maxResultBytes);
        try {
          if (tab.browser.screen.change) await operation.wait(tab.browser.screen.change);
          if (tab.browser.clipboard.concealing) await operation.wait(tab.browser.clipboard.concealing);
          if (tab.browser.isOwnBrowser) await operation.wait(learnHeldSecrets(tab));
          const output = await operation.wait(
            failIfInputLost(operation, runTool(operation, request, context.checkTarget)),
          );
          reader?.noteDiff(output.effect?.diff);
          if (output.effect) this.aftermath.noteShown(operation.shown);
          if (output.effect?.destination?.kind === 'loaded') this.#warmUp.schedule();
          return { ...output, ...operation.replay.finish() };
        } catch (error) {
          // Once input has been sent, a dialog or the tab's closing is the action's effect, and not a failure.
          const { action } = operation;
          if (!action || !(error instanceof Interrupted)) throw error;
          const output = outputOf({ action, observations: [], interruption: error.interruption });
          return { ...output, ...operation.replay.finish() };
        } finally {
          reader?.noteShown(operation.shown);
        }
      });
    } finally {
      if (startsWatch && !this.dialog) tab.watch?.end();
    }
  }

  takeNews(reader: object): Promise<News | undefined> {
    return optional(this.#news.take(reader));
  }

  pick(context: PickContext): Promise<Mark | undefined> {
    return this.#interruptible(context.deadline, ['closed', 'crashed'], (deadline) =>
      deadline.race(pick(this.tab, { ...context, deadline })),
    );
  }

  mark(context: MarkContext): void {
    mark(this.tab, context);
  }

  async hasCaret(): Promise<boolean> {
    if (this.dialog) return true;
    const isEditable = focusedElement(this.tab.frames.main).then((focused) =>
      focused ? focused.world.call('takesText', focused.id) : false,
    );
    return (await tryWithin(CARET_TIMEOUT_MS, isEditable)) ?? true;
  }

  setPrivate(isPrivate: boolean): void {
    this.tab.setPrivate(isPrivate);
  }

  async film(listener: FilmListener, timeoutMs: number): Promise<Filming> {
    const { TabFilm } = await import('../capture/tab-film.ts');
    return new TabFilm(this.tab, listener, timeoutMs, this.owner);
  }

  async close(): Promise<void> {
    const { session, target, changes } = this.tab;
    // A request to close is lost if it meets a navigation that is just committing.
    while (!session.closed) {
      this.browserSession.sendMayFail('Target.closeTarget', { targetId: target.targetId });
      await changes.until(() => session.closed, CLOSE_RETRY_MS, new AbortController().signal);
    }
  }

  /** Runs `work` under a deadline that any of `endsOn` aborts, and that is aborted when the work is over. */
  async #interruptible<Result>(
    parent: Deadline,
    endsOn: PageChange[],
    work: (deadline: Deadline) => Promise<Result>,
  ): Promise<Result> {
    const { tab } = this;
    parent.signal.throwIfAborted();
    if (tab.session.closed) throw this.#errorFor('closed');
    const deadline = parent.child();
    // A call may wait on all of a page's frames at once.
    setMaxListeners(0, deadline.signal);
    const interrupt = (change: PageChange) => {
      if (endsOn.includes(change)) deadline.abort(this.#errorFor(change));
    };
    tab.lifecycleListeners.add(interrupt);
    try {
      return await work(deadline);
    } finally {
      tab.lifecycleListeners.delete(interrupt);
      deadline.abort(CALL_OVER);
      deadline.dispose();
    }
  }

  #errorFor(change: PageChange): PortholeError {
    const { ended } = this.tab.browser;
    if (ended.reason instanceof PortholeError) return ended.reason;
    if (change === 'crashed') return new PortholeError('PAGE_CRASHED', 'The page crashed. Use browser_reload.');
    if (change === 'closed' && this.lossCause) return new PortholeError('EXTENSION_UNAVAILABLE', this.lossCause);
    if (change === 'closed') {
      const message = `Tab ${this.id} has closed. See browser_list_tabs for the others.`;
      return new Interrupted('TAB_NOT_FOUND', message, { by: 'close' });
    }
    const description = this.dialog ?? '';
    return new Interrupted('DIALOG_OPEN', dialogNotice(description), { by: 'dialog', description });
  }
}
