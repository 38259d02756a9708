import type { Protocol } from 'devtools-protocol';
import { clip, quote } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import type { Tab } from './tab.ts';

type Dialog = Protocol.Page.JavascriptDialogOpeningEvent;

const MAX_DIALOG_CHARS = 1_000;

/** After this many similar dialogs in quick succession, the page is taken to be in a loop. */
const MAX_REPEATS = 10;

/** A dialog that opens this soon after the last one closed counts as a repeat. */
const REOPEN_MS = 1_000;

/** The `kind` of a run that the person has cut off, which every dialog continues. */
const ANY_KIND = '*';

/** A tab's alert, confirm, prompt and beforeunload dialogs. */
export class Dialogs {
  open: Dialog | undefined;
  /** Whether the open dialog came straight after another, as in a loop. */
  isFollowing = false;
  #run = { kind: '', times: 0, closedAt: -Infinity };

  constructor(
    private readonly tab: Pick<Tab, 'session' | 'frames' | 'log' | 'observe' | 'endScript'>,
    private readonly changed: (change: 'dialog.opened' | 'dialog.closed') => void,
  ) {
    tab.session.on('Page.javascriptDialogOpening', (dialog) => this.#opened(dialog));
    tab.session.on('Page.javascriptDialogClosed', ({ result }) => {
      if (this.open?.type === 'beforeunload' && !result) tab.frames.giveUp(tab.frames.main);
      this.closed();
    });
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.#run = { kind: '', times: 0, closedAt: -Infinity };
    });
  }

  /** Completes "The page shows ...". */
  get description(): string | undefined {
    if (!this.open) return undefined;
    const { type, message, defaultPrompt } = this.open;
    if (type === 'beforeunload') return 'a beforeunload dialog that asks whether to leave';
    const preset = defaultPrompt ? ` (default ${quote(defaultPrompt, MAX_DIALOG_CHARS)})` : '';
    const { times } = this.#run;
    const again = times > 2 ? ` (${times} times running; after ${MAX_REPEATS} its script is stopped)` : '';
    return `${type === 'alert' ? 'an' : 'a'} ${type} dialog ${quote(message, MAX_DIALOG_CHARS)}${preset}${again}`;
  }

  /** A script that loops around a dialog takes some hundreds of iterations to notice that it was terminated. */
  get isStoppingLoop(): boolean {
    return this.#run.times > MAX_REPEATS && performance.now() - this.#run.closedAt < REOPEN_MS;
  }

  /** Resets the count of repeats: an agent's own actions may open the same dialog any number of times. */
  actionBegan(): void {
    if (this.#run.times <= MAX_REPEATS) this.#run.times = 0;
  }

  /** The person has read what they answer, so their run of dialogs has no limit. */
  async answerForPerson(accept: boolean, promptText: string | undefined): Promise<void> {
    this.#run.times = 0;
    await this.tab.session.send('Page.handleJavaScriptDialog', { accept, promptText });
  }

  /** Dismisses the open dialog. If another follows at once, its script is stopped. */
  async cutOff(): Promise<void> {
    if (!this.open) return;
    if (this.open.type !== 'beforeunload') this.#run = { ...this.#run, kind: ANY_KIND, times: MAX_REPEATS };
    await optional(this.tab.session.send('Page.handleJavaScriptDialog', { accept: false }));
  }

  closed(): void {
    this.#run.closedAt = performance.now();
    if (!this.open) return;
    this.open = undefined;
    this.tab.log.append({ kind: 'dialog.closed' });
    this.changed('dialog.closed');
  }

  #opened(dialog: Dialog): void {
    const kind = `${dialog.type} ${dialog.message.slice(0, MAX_DIALOG_CHARS).replace(/\d+/g, '')}`;
    const run = this.#run;
    this.isFollowing = performance.now() - run.closedAt < REOPEN_MS;
    const isRepeat = this.isFollowing && dialog.type !== 'beforeunload' && (run.kind === kind || run.kind === ANY_KIND);
    this.#run = isRepeat ? { ...run, times: run.times + 1 } : { ...run, kind, times: 1 };
    if (this.#run.times > MAX_REPEATS) return this.#suppress();
    this.open = dialog;
    this.tab.log.append({ kind: 'dialog.opened', type: dialog.type, message: clip(dialog.message, MAX_DIALOG_CHARS) });
    this.changed('dialog.opened');
  }

  #suppress(): void {
    const { tab } = this;
    if (this.#run.times === MAX_REPEATS + 1) {
      tab.endScript();
      tab.observe({ kind: 'dialog.suppressed' });
    }
    tab.session.sendMayFail('Page.handleJavaScriptDialog', { accept: false });
  }
}
