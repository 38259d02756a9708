import type { Deadline } from '../../protocol/deadline.ts';
import type { Turn } from '../../protocol/events.ts';
import type { ToolOutput } from '../../protocol/result.ts';
import { acts, type Capability } from '../../protocol/tools/definition.ts';
import type { Page } from '../adapters/page/driver.ts';
import type { EventBus } from '../runtime/event-bus.ts';
import { PendingReplies } from '../runtime/pending-replies.ts';
import { tabNotFound } from './refusals.ts';

/** Work that a call wants done on a tab. */
export interface Job {
  /** The call's id, which is all that the tab's chart learns. */
  id: string;
  /** The job holds its tab until this ends. */
  deadline: Deadline;
  capability: Capability;
  turn: Turn;
  /** How long it waits for the person to stop using the tab. */
  timeoutMs: number;
  /** Called in the job's turn. `deadline` also ends when the person interrupts. */
  run(page: Page, deadline: Deadline): Promise<ToolOutput>;
}

/** The jobs that are queued or running on a workspace's tabs. */
export class Jobs {
  readonly pending: PendingReplies<Job, ToolOutput>;

  constructor(private readonly events: EventBus) {
    this.pending = new PendingReplies(events);
  }

  /** Hands a job to a tab's actor, which runs it in its turn. */
  queue(tab: string, job: Job): Promise<ToolOutput> {
    const { id, deadline, capability, turn, timeoutMs } = job;
    const output = this.pending.wait(id, job, deadline.signal);
    const needs = { turn, acts: acts(capability), navigates: capability === 'navigate', patienceMs: timeoutMs };
    this.events.send('tab', tab, { type: 'call.queued', call: id, ...needs }, () =>
      this.pending.reject(id, tabNotFound(tab, 'has just closed')),
    );
    return output;
  }
}
