import { MAX_STEPS, runDelays } from '../../machines/run.ts';
import { untilAborted } from '../../protocol/abort.ts';
import { Deadline, MAX_DELAY_MS } from '../../protocol/deadline.ts';
import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { Loss } from '../../protocol/events.ts';
import { verdict } from '../../protocol/grants.ts';
import { text } from '../../protocol/result.ts';
import type { RunMode, RunStep, ShownQuestion } from '../../protocol/runs.ts';
import type { BrowserSpec } from '../../protocol/settings.ts';
import { parseCall, publicName, toolSets } from '../../protocol/tools/catalog.ts';
import type { OpenStep } from '../runtime/step-log.ts';
import type { Effects, Self } from '../runtime/system.ts';
import type { Caller } from '../calls/context/call.ts';
import { isTaken } from '../control/control.ts';
import { takeNews } from '../calls/news.ts';
import { runBrowserTool } from '../calls/pipeline.ts';
import { authorOf, failedWith, parseOrRecord, targetOf } from '../calls/context/step.ts';
import { askerOf, Permissions } from '../calls/context/permissions.ts';
import { elicitOrBringWindow } from '../calls/context/window.ts';
import { ASK_USER, askUserArgs, repairRequest } from './briefing.ts';
import {
  ModelBusy,
  type Conversation,
  type Extraction,
  type ModelCall,
  type Outcome,
} from '../adapters/model/delegation.ts';
import { errorFor, type Causes } from './failures.ts';
import type { RunRecord } from './record.ts';
import type { RunTabs } from './run-tabs.ts';

const MAX_QUESTION_CHARS = 2_000;
const REFUSALS = ['BLOCKED_BY_POLICY', 'PERMISSION_DENIED'];

const OVER = new PortholeError('CANCELLED', 'The run has ended.');
const STOPPED = new PortholeError('CANCELLED', 'The task was stopped.');

const knownNameOf = (tool: string) =>
  [ASK_USER, ...toolSets.browser.map(publicName)].find((name) => name === tool || name === `browser_${tool}`) ??
  'unknown';

function questionIn(args: unknown): string {
  const question = askUserArgs.safeParse(args).data?.question.slice(0, MAX_QUESTION_CHARS).toWellFormed();
  if (question) return question;
  throw new PortholeError('INVALID_ARGUMENT', `${ASK_USER} takes a question. Call it again.`);
}

interface RunOptions {
  /** The agent that started the run. Its steps are that agent's calls, under that agent's limits and the run's own. */
  caller: Caller;
  record: RunRecord;
  mode: RunMode;
  tabs: RunTabs;
  spec: BrowserSpec;
  conversation: Conversation;
  extraction: Extraction | undefined;
  onChanged: () => void;
  onEnded: () => void;
}

/** The run actor: prompts the model, and makes the tool calls that the model requests. */
export class Run {
  readonly tabs: RunTabs;
  readonly caller: Caller;
  readonly #self: Self<'run'>;
  /** Has no time limit, as the chart's delays bound the run. Aborted when the run ends. */
  readonly #deadline: Deadline;
  readonly #causes: Causes = {};
  readonly #stopWatching: (() => void)[];
  /** The step of the call that started the run, which now stands for the whole task. */
  readonly #ownStep: OpenStep | undefined;
  #failure = STOPPED;
  #thinking = new AbortController();
  #calls: ModelCall[] = [];
  #step = Promise.resolve();
  #resume: (() => void) | undefined;

  constructor(private readonly options: RunOptions) {
    const { caller, record, mode, tabs, spec } = options;
    const { workspace } = caller;
    const { clock, system, timings } = workspace.runtime;
    const ask = async (words: string, tab?: string) => verdict.parse(await this.#ask('permission', words, tab));
    this.tabs = tabs;
    this.#ownStep = caller.step?.handOver();
    this.caller = {
      ...caller,
      task: tabs,
      run: record.id,
      permissions: new Permissions(caller, { mode, who: 'this task', ask }),
    };
    this.#deadline = new Deadline(clock);

    const forMs = Math.min(Math.max(timings.runMs, timings.questionMs) + 1, MAX_DELAY_MS);
    const effects: Effects<'run'> = {
      delays: runDelays(timings),
      actions: {
        holdBrowser: () => workspace.vm.hold({ lease: record.id, forMs, ...spec }),
        think: () => void this.#think((this.#thinking = new AbortController()).signal),
        stopThinking: () => this.#thinking.abort(OVER),
        takeStep: () => void (this.#step = this.#takeStep()),
        resume: () => this.#resume?.(),
        explain: (_, { failure }) => {
          this.#failure = errorFor(failure, this.#causes, timings, workspace.source.messages);
          record.error = this.#failure.toString();
        },
        finish: () => this.dispose(),
      },
    };
    workspace.runs.set(record.id, this);
    this.#stopWatching = [
      workspace.watchLoss(this.#onLoss),
      workspace.watch(this.#onModelChange),
      workspace.control.watch(this.#onControlChange),
    ];
    this.#self = system.spawn('run', record.id, effects, { owner: record.owner });
    this.#self.watch(() => this.#publish());
    this.#onControlChange();
  }

  /** The id of the question that the run is waiting on. */
  get question(): string | null {
    return this.#self.state.matches('asking') ? this.#self.state.context.question : null;
  }

  /** Whether it takes no step until the person hands back. */
  get isPaused(): boolean {
    return this.#self.state.context.isPaused === true;
  }

  /** Synchronous, as a step could overtake an event on the bus. */
  abort({ byPerson = false } = {}): void {
    this.options.record.isStoppedByPerson = byPerson;
    this.#self.send({ type: 'run.aborted' });
  }

  /** Cancels the model's request and the running step, and releases the browser. */
  dispose(): void {
    const { record, onEnded } = this.options;
    const { workspace } = this.caller;
    if (record.steps.at(-1)?.outcome === 'running') {
      record.amend(this.#resume ? { outcome: 'refused', detail: 'It was not answered.' } : { outcome: 'interrupted' });
    }
    onEnded();
    workspace.runs.delete(record.id);
    for (const stop of this.#stopWatching) stop();
    this.#thinking.abort(OVER);
    this.#deadline.abort(OVER);
    workspace.vm.release(record.id);
    // A step that was cut short releases its own lease as it unwinds.
    if (workspace.source.keepsPagesOpen)
      void this.#step.then(() => workspace.runtime.events.send('workspace', workspace.id, { type: 'run.ended' }));
  }

  readonly #onLoss = (loss: Loss): void => {
    this.#causes.loss = loss;
    this.#self.send({ type: 'browser.gone', loss });
  };

  readonly #onModelChange = (): void => {
    if (this.tabs.prune()) return;
    this.#causes.lostTab = this.tabs.lossCause;
    this.#self.send({ type: 'tab.lost' });
  };

  readonly #onControlChange = (): void => {
    const { control } = this.caller.workspace;
    const isHeld = isTaken(control) || control.state.context.tabs.includes(this.tabs.current);
    if (isHeld !== this.isPaused) this.#self.send({ type: isHeld ? 'run.paused' : 'run.resumed' });
  };

  #publish(): void {
    const { value } = this.#self.state;
    this.options.record.status =
      typeof value !== 'string' || value === 'paused' ? 'running' : value === 'asking' ? 'needs_user_input' : value;
    this.#endOwnStep();
    this.options.onChanged();
  }

  #endOwnStep(): void {
    const { isOver, status, result = '' } = this.options.record;
    if (!isOver) return;
    if (status !== 'completed') return this.#ownStep?.end(failedWith(this.#failure));
    const words = typeof result === 'string' ? result : JSON.stringify(result);
    this.#ownStep?.end({ status: 'done' }, { result: { kind: 'task', text: words } });
  }

  async #think(signal: AbortSignal): Promise<void> {
    const { conversation, extraction, record } = this.options;
    try {
      const reply = await untilAborted(conversation.next(signal), signal);
      signal.throwIfAborted();
      this.#calls = reply.calls.slice(0, MAX_STEPS + 1);
      if (this.#calls.length > 0) return this.#self.send({ type: 'model.called', count: this.#calls.length });

      const extracted = extraction?.(reply.text);
      if (extracted && 'fault' in extracted) {
        conversation.say(repairRequest((this.#causes.misfit = extracted.fault)));
        return this.#self.send({ type: 'model.misfit' });
      }
      if (extracted) record.result = extracted.value;
      else record.conclude(reply.text);
      this.#self.send({ type: 'model.concluded' });
    } catch (error) {
      if (signal.aborted) return;
      const isBusy = error instanceof ModelBusy;
      this.#causes.model = isBusy ? new PortholeError('MODEL_FAILED', error.message) : toPortholeError(error);
      this.#self.send(isBusy ? { type: 'model.busy', afterMs: error.retryAfterMs } : { type: 'model.failed' });
    }
  }

  async #takeStep(): Promise<void> {
    const { conversation, record } = this.options;
    const call = this.#calls.shift();
    if (!call) return;
    record.steps.push({ tool: call.tool, outcome: 'running' });
    // Journal the step before it can have an effect, and let the chart finish its transition.
    this.#self.send({ type: 'step.began', tool: knownNameOf(call.tool) });
    await Promise.resolve();

    const caller: Caller = { ...this.caller, pagesUsed: new Set(), onElement: (label) => this.#nameElement(label) };
    let outcome: Outcome;
    let step: Partial<RunStep>;
    try {
      [outcome, step] = await this.#runStep(call, caller);
    } catch (thrown) {
      const error = toPortholeError(thrown);
      const isRefusal = REFUSALS.includes(error.code) || error.code.startsWith('BROWSER_REMOTE_');
      outcome = { blocks: [text(error.toString())], isError: true };
      step = { outcome: isRefusal ? 'refused' : 'failed', detail: error.toString() };
    }
    const news = await takeNews(caller, outcome.blocks);
    if (this.#deadline.signal.aborted) return;
    record.amend(step);
    conversation.report(call, { ...outcome, blocks: [...outcome.blocks, ...news] });
    this.#self.send({ type: 'step.ended' });
  }

  async #runStep({ tool, args, fault }: ModelCall, caller: Caller): Promise<[Outcome, Partial<RunStep>]> {
    const { record } = this.options;
    this.#deadline.signal.throwIfAborted();
    const requireArguments = () => {
      if (fault) throw new PortholeError('INVALID_ARGUMENT', `${fault}. Call ${tool} again.`);
    };
    parseOrRecord(caller, tool, requireArguments);
    if (tool === ASK_USER) {
      const question = parseOrRecord(caller, tool, () => questionIn(args));
      record.amend({ target: question });
      return [{ blocks: [text(await this.#askUser(question))], isVerbatim: true }, { outcome: 'done' }];
    }
    const request = parseOrRecord(caller, tool, () => parseCall(tool, args));
    record.amend({ target: targetOf(request) });
    this.#publish();
    const { content, activity } = await runBrowserTool(request, caller, this.#deadline);
    return [{ blocks: content }, { outcome: 'done', detail: activity.effect }];
  }

  /** A ref alone means nothing to the person who is asked about the step. */
  #nameElement(label: string): void {
    const { record } = this.options;
    const ref = record.steps.at(-1)?.target ?? '';
    if (!/^@e\d+$/.test(ref)) return;
    const named = `${label} ${ref}`;
    record.amend({ target: this.caller.workspace.browser?.secrets.redactor.content(named) ?? named });
  }

  /** The step has the question, and never the answer. */
  async #askUser(question: string): Promise<string> {
    const step = this.caller.workspace.steps.begin({ by: authorOf(this.caller), tool: ASK_USER, prompt: question });
    try {
      const answer = await this.#ask('question', question);
      step.end({ status: 'done' });
      return answer;
    } catch (error) {
      step.end(failedWith(error));
      throw error;
    }
  }

  async #ask(kind: ShownQuestion['kind'], words: string, tab = this.tabs.current): Promise<string> {
    const { questions, runtime } = this.caller.workspace;
    const { signal } = this.#deadline;
    const id = runtime.newId('q', 10);
    const resumed = new Promise<void>((resolve) => (this.#resume = resolve));
    const question = {
      id,
      run: this.options.record.id,
      kind,
      asker: askerOf(this.caller),
      session: this.caller.session,
      tab,
      text: words,
    };
    const answered = questions.ask(question, elicitOrBringWindow(this.caller), signal);
    this.#self.send({ type: 'question.asked', question: id });
    const answer = await answered;
    this.#self.send({ type: 'question.answered', question: id });
    await untilAborted(resumed, signal);
    this.#resume = undefined;
    return answer;
  }
}
