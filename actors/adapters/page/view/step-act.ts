import { setMaxListeners } from 'node:events';
import { ignore } from '../../../../protocol/abort.ts';
import { NO_FILES } from '../../../../protocol/agent-files.ts';
import { Deadline } from '../../../../protocol/deadline.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { Input } from '../../../../protocol/replay.ts';
import type { Action, Effect } from '../../../../protocol/steps.ts';
import { systemClock } from '../../../../protocol/transport/system-clock.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { PageChange } from '../driver.ts';
import { reportEffect } from '../effects/report.ts';
import type { Watch } from '../effects/watch.ts';
import type { PersonStep } from '../live.ts';
import type { Aftermath } from '../news/aftermath.ts';
import { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';

/** How long an act waits for the page that it leads to. */
const LOAD_TIMEOUT_MS = 10_000;
/** A page that takes longer to say what changed leaves the step without that. */
const REPORT_TIMEOUT_MS = 3_000;
/** How long a watch outlasts the dialog that interrupted it, for the step that answered to report from. */
const AFTER_DIALOG_MS = 5_000;

const OVER = new PortholeError('CANCELLED', 'The step has ended.');

/** One thing that the person does in a tab, watched as an agent's action is, from just before its input until the page rests. */
export class Act {
  readonly operation: PageOperation;
  /** Completes what `describe` was given. It must be bounded, and never reject. */
  beforeEnding: (() => Promise<unknown>) | undefined;
  /** Undefined if the page was too slow to start one. */
  #watch: Watch | undefined;
  #step: PersonStep | undefined;
  #timer: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;
  #interruption: Effect['interruption'];
  /** Settles when the act must end now. */
  readonly #hurried: Promise<void>;
  #hurry: () => void = ignore;

  constructor(
    private readonly tab: Tab,
    private readonly aftermath: Aftermath,
  ) {
    this.operation = new PageOperation(tab, new Deadline(systemClock), NO_FILES, LOAD_TIMEOUT_MS);
    // Each key that is typed waits on the deadline.
    setMaxListeners(0, this.operation.deadline.signal);
    this.#hurried = new Promise((resolve) => (this.#hurry = resolve));
    tab.lifecycleListeners.add(this.#onChange);
  }

  get isOver(): boolean {
    return this.#ending !== undefined;
  }

  get step(): PersonStep | undefined {
    return this.#step;
  }

  watchWith(watch: Watch): void {
    watch.isPersons = true;
    if (this.isOver) watch.end();
    else this.#watch = watch;
  }

  /** Says what the act is, which may still change: a click can become a double click, or a drag. */
  describe(action: Action, ...inputs: Input[]): void {
    this.operation.action = action;
    this.operation.replay.inputs = inputs;
  }

  recordAs(step: PersonStep | undefined): void {
    this.#step = step;
    this.aftermath.follow(step?.addLate);
  }

  /** Ends the act once the page rests, unless more input for it comes within `waitMs`. */
  endAfter(waitMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#ending ??= this.#end();
    }, waitMs).unref();
  }

  /** Ends the act with what it has caused so far. Idempotent, bounded, and never rejects. */
  endNow(): Promise<void> {
    this.#hurry();
    return (this.#ending ??= this.#end());
  }

  readonly #onChange = (change: PageChange): void => {
    if (change === 'dialog.closed' || change === 'recovered') return;
    if (change === 'closed') this.#interruption = { by: 'close' };
    if (change === 'dialog.opened')
      this.#interruption = { by: 'dialog', description: this.tab.dialogs.description ?? '' };
    void this.endNow();
  };

  async #end(): Promise<void> {
    const { tab, operation } = this;
    const watch = this.#watch;
    clearTimeout(this.#timer);
    await this.beforeEnding?.();
    if (watch && operation.action) await Promise.race([watch.settle(operation).catch(ignore), this.#hurried]);
    const { action } = operation;
    const mayReport = watch && action && !this.#interruption && !tab.privacy.isPrivate;
    const output =
      mayReport &&
      (await tryWithin(REPORT_TIMEOUT_MS, reportEffect(operation, watch, undefined, { hasSettled: true })));
    if (output) this.aftermath.noteShown(operation.shown);
    const bare = action && { action, observations: [], interruption: this.#interruption };
    this.#step?.end({ effect: output ? output.effect : bare, replay: operation.replay.finish().replay });

    tab.lifecycleListeners.delete(this.#onChange);
    operation.deadline.abort(OVER);
    if (watch && tab.dialogs.open) endAfterDialog(tab, watch);
    else watch?.end();
  }
}

/** Whoever answers the dialog takes the watch over, and reports what the answer caused. */
function endAfterDialog({ lifecycleListeners }: Tab, watch: Watch): void {
  const onChange = () => {
    lifecycleListeners.delete(onChange);
    setTimeout(() => watch.end(), AFTER_DIALOG_MS).unref();
  };
  lifecycleListeners.add(onChange);
}
