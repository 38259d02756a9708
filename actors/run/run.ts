import type { Spec } from '../../machines/vm.ts';
import { MAX_STEPS, runDelays } from '../../machines/run.ts';
import { untilAborted } from '../../protocol/abort.ts';
import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { Loss } from '../../protocol/events.ts';
import { verdict } from '../../protocol/grants.ts';
import { text, type Block } from '../../protocol/result.ts';
import type { RunStep, ShownQuestion } from '../../protocol/runs.ts';
import { parseCall, publicName, toolSets, type ToolCall } from '../../protocol/tools/catalog.ts';
import type { RunMode } from '../../protocol/tools/task-tools.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Self } from '../runtime/system.ts';
import { activityOf, stepOf, targetOf } from '../calls/timeline.ts';
import type { Caller } from '../calls/context/call.ts';
import { Permissions } from '../calls/context/permissions.ts';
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
import { RunTabs } from './run-tabs.ts';

const MAX_QUESTION_CHARS = 2_000;
const REFUSALS = ['BLOCKED_BY_POLICY', 'PERMISSION_DENIED'];

const OVER = new PortholeError('CANCELLED', 'The run has ended.');

const knownNameOf = (tool: string) =>
  [ASK_USER, ...toolSets.browser.map(publicName)].find((name) => name === tool || name === `browser_${tool}`) ??
  'unknown';

export interface RunOptions {
  /** The agent that started it. Its steps are that agent's calls, under that agent's limits and the run's own. */
  caller: Caller;
  record: RunRecord;
  mode: RunMode;
  tab: string;
  spec: Spec;
  conversation: Conversation;
  extraction: Extraction | undefined;
  perform: (request: ToolCall, caller: Caller, cancellation: AbortSignal) => Promise<Block[]>;
}

/** The effects of the run chart: it asks the model, and makes the calls that the model wants. */
export class Run {
  readonly tabs: RunTabs;
  readonly #self: Self<'run'>;
  readonly #caller: Caller;
  readonly #life = new AbortController();
  readonly #causes: Causes = {};
  readonly #stopWatching: () => void;
  #thinking = new AbortController();
  #calls: ModelCall[] = [];
  #resume: (() => void) | undefined;

  constructor(private readonly options: RunOptions) {
    const { caller, record, mode, tab, spec } = options;
    const { workspace } = caller;
    const { events, system, timings, runs } = workspace.runtime;
    this.tabs = new RunTabs(workspace, tab);
    const permissions = new Permissions(
      mode,
      async (words) => verdict.parse(await this.#ask('permission', words)),
      this.tabs,
    );
    this.#caller = { ...caller, permissions };

    const forMs = Math.min(Math.max(timings.runMs, timings.questionMs) + 1, 2 ** 31 - 1);
    const effects: Effects<'run'> = {
      delays: runDelays(timings),
      actions: {
        holdBrowser: () => events.send('vm', workspace.id, { type: 'use.began', lease: record.id, forMs, ...spec }),
        think: () => void this.#think((this.#thinking = new AbortController()).signal),
        stopThinking: () => this.#thinking.abort(OVER),
        takeStep: () => void this.#takeStep(),
        resume: () => this.#resume?.(),
        explain: (_, { failure }) => (record.error = errorFor(failure, this.#causes, workspace).toString()),
        finish: () => this.letGo(),
      },
    };
    runs.live.set(record.id, this);
    workspace.onLoss.add(this.#onLoss);
    this.#stopWatching = workspace.watch(this.#onModelChange);
    this.#self = system.spawn('run', record.id, effects, { owner: record.owner });
    this.#self.watch(() => this.#publish());
  }

  get caller(): Caller {
    return this.#caller;
  }

  /** The id of the question that it waits on. */
  get question(): string | null {
    return this.#self.state.matches('asking') ? this.#self.state.context.question : null;
  }

  /** It does not go by the post, where a step could overtake it. */
  abort(): void {
    this.#self.send({ type: 'run.aborted' });
  }

  /** Stops whatever it has set going, and gives up the browser. */
  letGo(): void {
    const { record } = this.options;
    const { workspace } = this.#caller;
    const { events, runs } = workspace.runtime;
    if (record.steps.at(-1)?.outcome === 'running') {
      record.amend(this.#resume ? { outcome: 'refused', detail: 'It was not answered.' } : { outcome: 'interrupted' });
    }
    runs.live.delete(record.id);
    workspace.onLoss.delete(this.#onLoss);
    this.#stopWatching();
    this.#thinking.abort(OVER);
    this.#life.abort(OVER);
    events.send('vm', workspace.id, { type: 'use.ended', lease: record.id });
    if (workspace.isOwnBrowser) void this.tabs.giveBack();
  }

  readonly #onLoss = (loss: Loss): void => {
    this.#causes.loss = loss;
    this.#self.send({ type: 'browser.gone', loss });
  };

  readonly #onModelChange = (): void => {
    if (!this.tabs.survive()) this.#self.send({ type: 'tab.lost' });
  };

  #publish(): void {
    const { value } = this.#self.state;
    this.options.record.status =
      typeof value !== 'string' ? 'running' : value === 'asking' ? 'needs_user_input' : value;
    this.#caller.workspace.runtime.runs.changed(this.#caller.workspace.id);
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
    // The step is in the journal before it can have an effect, and the chart has finished its transition.
    this.#self.send({ type: 'step.began', tool: knownNameOf(call.tool) });
    await Promise.resolve();

    let outcome: Outcome;
    let step: Partial<RunStep>;
    try {
      [outcome, step] = await this.#perform(call);
    } catch (thrown) {
      const error = toPortholeError(thrown);
      const isRefusal = REFUSALS.includes(error.code) || error.code.startsWith('BROWSER_REMOTE_');
      outcome = { blocks: [text(error.toString())], isError: true };
      step = { outcome: isRefusal ? 'refused' : 'failed', detail: error.toString() };
    }
    if (this.#life.signal.aborted) return;
    record.amend(step);
    conversation.report(call, outcome);
    this.#self.send({ type: 'step.ended' });
  }

  async #perform({ tool, args, fault }: ModelCall): Promise<[Outcome, Partial<RunStep>]> {
    const { record, perform } = this.options;
    this.#life.signal.throwIfAborted();
    if (fault) throw new PortholeError('INVALID_ARGUMENT', `${fault}. Call ${tool} again.`);
    if (tool === ASK_USER) {
      const question = askUserArgs.safeParse(args).data?.question.slice(0, MAX_QUESTION_CHARS).toWellFormed();
      if (!question) throw new PortholeError('INVALID_ARGUMENT', `${ASK_USER} takes a question. Call it again.`);
      record.amend({ target: question });
      return [{ blocks: [text(await this.#ask('question', question))], isVerbatim: true }, { outcome: 'done' }];
    }
    const request = parseCall(tool, args);
    record.amend({ target: targetOf(request) });
    this.#publish();
    const { clock } = this.#caller.workspace.runtime;
    const beganAt = clock.now();
    const blocks = await perform(request, this.#caller, this.#life.signal);
    const step = stepOf(request, { content: blocks }, { beganAt, endedAt: clock.now() });
    return [{ blocks }, { outcome: 'done', detail: activityOf(step).effect }];
  }

  async #ask(kind: ShownQuestion['kind'], words: string): Promise<string> {
    const { runs, newId } = this.#caller.workspace.runtime;
    const { signal } = this.#life;
    const id = newId('q', 10);
    const resumed = new Promise<void>((resolve) => (this.#resume = resolve));
    const answered = runs.questions.ask(this.#caller, { id, run: this.options.record.id, kind, text: words }, signal);
    this.#self.send({ type: 'question.asked', question: id });
    const answer = await answered;
    this.#self.send({ type: 'question.answered', question: id });
    await untilAborted(resumed, signal);
    this.#resume = undefined;
    return answer;
  }
}
