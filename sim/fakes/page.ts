import type { CallContext, Mark, MarkContext, PickContext, Page } from '../../actors/adapters/page/driver.ts';
import { onAbort } from '../../protocol/abort.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { text, type Block, type ToolOutput } from '../../protocol/result.ts';
import type { PageCall } from '../../protocol/tools/page-tools.ts';
import type { FakeBrowser } from './browser.ts';

/** One tool, or one pick, running on a page. */
export interface Work {
  page: FakePage;
  request: PageCall | { tool: 'pick' };
  beganAt: number;
  /** `stopped` is by the host; `broken` is by the end of the tab or the browser. */
  outcome?: 'done' | 'stopped' | 'broken';
}

interface Running extends Work {
  finish(blocks?: Block[]): void;
  fail(error: Error): void;
}

export const PICKED = 'selector: #picked';
const MARKED: Mark = { ref: '@e1', label: 'button @e1', pageUrl: 'about:blank', lines: [PICKED] };

const tabClosed = () => new PortholeError('TAB_NOT_FOUND', 'The tab closed. Use another.');

export class FakePage implements Page {
  dialog: string | undefined;
  url = 'about:blank';
  crashed = false;
  closed = false;
  isPrivate = false;
  /** Whether the focus is in an editable field. */
  caret = false;
  readonly running = new Set<Running>();
  #onChosen: MarkContext['onChosen'] | undefined;

  constructor(
    readonly id: string,
    readonly browser: FakeBrowser,
    readonly opener?: FakePage,
    readonly isBorrowed = false,
  ) {}

  /** Whether this is that page, or one of its pop-ups. */
  descendsFrom(page: FakePage): boolean {
    return this === page || this.opener?.descendsFrom(page) === true;
  }

  describe(): Promise<{ title: string; url: string }> {
    return this.browser.ping().then(() => ({ title: '', url: this.url }));
  }

  async run(request: PageCall, { deadline: { signal }, checkTarget }: CallContext): Promise<ToolOutput> {
    checkTarget?.({ origin: 'http://localhost' });
    if (request.tool === 'dialog' && !this.dialog)
      throw new PortholeError('INVALID_ARGUMENT', 'No dialog is open. Look at the page.');
    const blocks = await this.#begin(request, signal, (work) => {
      if (request.tool === 'dialog') this.closeDialog();
      if (request.tool === 'navigate') this.#load(request.args.url);
      return this.browser.later(this.browser.machine.durationOf(request), () =>
        work.finish([text(`Did ${request.tool}.`)]),
      );
    });
    return { content: blocks ?? [] };
  }

  async pick({ deadline: { signal } }: PickContext): Promise<Mark | undefined> {
    return (await this.#begin({ tool: 'pick' }, signal, () => () => undefined)) && MARKED;
  }

  mark({ deadline: { signal }, onChosen }: MarkContext): void {
    this.#onChosen = onChosen;
    onAbort(signal, () => (this.#onChosen = undefined));
  }

  /** Whether the person is writing a note about this page. */
  get isMarking(): boolean {
    return this.#onChosen !== undefined;
  }

  takeNews(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  hasCaret(): Promise<boolean> {
    return Promise.resolve(this.caret || this.dialog !== undefined);
  }

  setPrivate(isPrivate: boolean): void {
    this.isPrivate = isPrivate;
  }

  close(): Promise<void> {
    this.browser.machine.note({ type: 'page.closing', page: this });
    return this.browser.ping().then(() => this.closeItself());
  }

  /** The person clicks an element, or presses Escape in the page, while it is picking. */
  endPick(clicked: boolean): void {
    if (clicked) this.#onChosen?.(MARKED.ref, () => Promise.resolve(MARKED));
    for (const work of this.running) if (work.request.tool === 'pick') work.finish(clicked ? [] : undefined);
  }

  openDialog(): void {
    if (this.dialog || this.crashed) return;
    this.dialog = 'an alert dialog';
    this.browser.owner?.tabChanged(this, 'dialog.opened');
    for (const work of this.running) if (work.request.tool !== 'pick') work.finish([text('A dialog opened.')]);
  }

  closeDialog(): void {
    if (!this.dialog) return;
    this.dialog = undefined;
    this.browser.owner?.tabChanged(this, 'dialog.closed');
  }

  crash(): void {
    if (this.crashed) return;
    [this.crashed, this.dialog] = [true, undefined];
    this.browser.owner?.tabChanged(this, 'crashed');
    this.breakWork(new PortholeError('PAGE_CRASHED', 'The tab crashed. Reload it.'));
  }

  closeItself(): void {
    if (this.closed) return;
    this.closed = true;
    this.browser.pages.splice(this.browser.pages.indexOf(this), 1);
    this.browser.machine.note({ type: 'page.closed', page: this });
    this.browser.owner?.tabChanged(this, 'closed');
    this.breakWork(tabClosed());
  }

  breakWork(error: Error): void {
    for (const work of this.running) work.fail(error);
  }

  #load(url: string): void {
    this.url = url;
    this.caret = false;
    if (!this.crashed) return;
    this.crashed = false;
    this.browser.owner?.tabChanged(this, 'recovered');
  }

  /** `start` returns a cleanup function. */
  #begin(
    request: Work['request'],
    signal: AbortSignal,
    start: (work: Running) => () => void,
  ): Promise<Block[] | undefined> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (!this.browser.isAlive) throw new Error('The page has gone');
      if (this.closed) throw tabClosed();
      const { machine } = this.browser;
      const end = (outcome: Work['outcome'], settle: () => void) => {
        if (!this.running.delete(work)) return;
        work.outcome = outcome;
        for (const undo of undoing) undo();
        machine.note({ type: 'work.ended', work });
        settle();
      };
      const work: Running = {
        page: this,
        request,
        beganAt: machine.clock.now(),
        finish: (blocks) => end('done', () => resolve(blocks)),
        fail: (error) => end('broken', () => reject(error)),
      };
      const found = { beside: [...this.running], dialog: this.dialog !== undefined, crashed: this.crashed };
      machine.note({ type: 'work.began', work, ...found, frozen: this.browser.frozen, behind: this.browser.isBehind });
      this.running.add(work);
      const undoing = [start(work), onAbort(signal, (reason) => end('stopped', () => reject(reason)))];
    });
  }
}
