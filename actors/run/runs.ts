import { z } from 'zod';
import { PortholeError } from '../../protocol/errors.ts';
import { id as idSchema } from '../../protocol/events.ts';
import type { ActorState } from '../../protocol/journal.ts';
import type { RunBoard, RunStep, ShownRun } from '../../protocol/runs.ts';
import { clip } from '../../protocol/quote.ts';
import { CHECK_THE_PAGE } from '../adapters/source/losses.ts';
import { Listeners } from '../runtime/listeners.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { RunRecord } from './record.ts';
import type { Run } from './run.ts';

/** How many ended runs are kept for each project, and for the whole host. */
const MAX_KEPT_RUNS = 50;
const MAX_KEPT_RUNS_IN_ALL = 1_000;
const MAX_SHOWN_ENDED_RUNS = 5;
const MAX_SHOWN_CHARS = 2_000;

const remembered = z.object({ owner: idSchema, taken: z.array(z.string()) });
const ending = z.enum(['completed', 'failed', 'aborted']);

const LOST = {
  completed:
    "The run completed, but its result went with Porthole's host. What it did stands, so do not repeat it: read what you need from the site.",
  failed: `The run failed, and the reason went with Porthole's host. ${CHECK_THE_PAGE}`,
  aborted: `The run was aborted, and the details of its steps went with Porthole's host. ${CHECK_THE_PAGE}`,
  interrupted:
    "Porthole's host ended during the run. Its steps may have happened, and none was repeated: check the page, and ask only for what is still to do.",
};

interface Entry {
  record: RunRecord;
  /** What to show the person, and in which workspace. Undefined for a run of an earlier host. */
  shown?: Pick<ShownRun, 'asker' | 'task' | 'mode'> & { workspace: string };
}

/** A host's live and recently ended runs. */
export class Runs {
  readonly live = new Map<string, Run>();
  readonly #entries = new Map<string, Entry>();
  /** Fires with a workspace's id when one of its runs or questions has changed. */
  readonly changes = new Listeners<[workspace: string]>();

  /** What ends the hold on the host, for each ended run whose result no agent has had. */
  readonly #uncollected = new Map<string, () => void>();

  /** `holdHost` keeps the host from exiting for a bounded time, and returns an idempotent function that ends the hold sooner. */
  constructor(private readonly holdHost: () => () => void) {}

  /** A result holds page data, so it is only in memory, and the host must stay until it is collected. */
  end(id: string): void {
    if (this.live.delete(id)) this.#uncollected.set(id, this.holdHost());
  }

  /** Lets the host go, as far as this run is concerned. */
  release(id: string): void {
    this.#uncollected.get(id)?.();
    this.#uncollected.delete(id);
  }

  add(record: RunRecord, shown?: Entry['shown']): void {
    this.#entries.set(record.id, { record, shown });
    const ended = (records: RunRecord[], kept: number) => records.slice(0, -kept).filter(({ isOver }) => isOver);
    const all = [...this.#entries.values()].map((entry) => entry.record);
    for (const { id } of [...ended(this.of(record.owner), MAX_KEPT_RUNS), ...ended(all, MAX_KEPT_RUNS_IN_ALL)]) {
      this.#entries.delete(id);
      this.release(id);
    }
  }

  /** Oldest first. */
  of(owner: string): RunRecord[] {
    return [...this.#entries.values()].flatMap(({ record }) => (record.owner === owner ? [record] : []));
  }

  require(id: string, owner: string): RunRecord {
    const record = this.#entries.get(id)?.record;
    if (record?.owner === owner) return record;
    const advice = `Only the last ${MAX_KEPT_RUNS} are kept: call browser_status without run_id for those.`;
    throw new PortholeError('RUN_NOT_FOUND', `This workspace has no run ${JSON.stringify(id)}. ${advice}`);
  }

  /** Restores a run of an earlier host. The journal holds no page data, so only its status and its tools are known. */
  remember(id: string, { value, context }: ActorState): void {
    const known = remembered.safeParse(context).data;
    if (!known) return;
    const record = new RunRecord(id, known.owner);
    const ended = ending.safeParse(value).data;
    record.steps.push(...known.taken.map((tool): RunStep => ({ tool, outcome: 'unknown' })));
    record.status = ended ?? 'failed';
    record.truncated = true;
    record.error = `HOST_UNAVAILABLE: ${LOST[ended ?? 'interrupted']}`;
    this.add(record);
  }

  boardOf(workspace: Pick<Workspace, 'id' | 'questions'>): RunBoard {
    const all = [...this.#entries.values()].reverse().flatMap(({ record, shown }): ShownRun[] => {
      if (shown?.workspace !== workspace.id) return [];
      const { id, status, steps, result, error } = record;
      const endingText =
        (record.isStoppedByPerson ? 'You stopped this task.' : error) ??
        (typeof result === 'string' || result === undefined ? result : JSON.stringify(result));
      const { asker, task, mode } = shown;
      const brief = (words: string) => clip(words, MAX_SHOWN_CHARS).toWellFormed();
      return [{ id, asker, task: brief(task), mode, status, steps, ending: endingText && brief(endingText) }];
    });
    return {
      runs: all.filter(({ id }, index) => this.live.has(id) || index < MAX_SHOWN_ENDED_RUNS),
      questions: workspace.questions.all.map(({ id, run, kind, asker, text }) => ({ id, run, kind, asker, text })),
    };
  }

  /** Returns the id of the live run that has used this tab, if any. */
  holderOf(tab: string): string | undefined {
    return [...this.live].find(([, run]) => run.tabs.holds(tab))?.[0];
  }

  /** Call this after the actors have stopped. */
  close(): void {
    for (const run of this.live.values()) run.dispose();
    for (const id of this.#uncollected.keys()) this.release(id);
  }
}
