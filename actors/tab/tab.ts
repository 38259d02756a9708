import { tabDelays } from '../../machines/tab.ts';
import { onAbort } from '../../protocol/abort.ts';
import type { Deadline } from '../../protocol/deadline.ts';
import type { Page, PageChange } from '../adapters/page/driver.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, Self } from '../runtime/system.ts';
import type { Job, Jobs } from './jobs.ts';
import { personInterrupted, refusal, tabNotFound } from './refusals.ts';

const EVENT_FOR = {
  'dialog.opened': 'dialog.opened',
  'dialog.closed': 'dialog.closed',
  crashed: 'page.crashed',
  recovered: 'page.recovered',
  closed: 'page.closed',
} as const satisfies Record<PageChange, string>;

interface TabOptions {
  workspace: string;
  jobs: Jobs;
  page: Page;
  opener: Page | undefined;
}

/** Spawns the tab actor, which alone runs calls on its page. Returns the listener for that page's changes. */
export function spawnTab(
  runtime: Runtime,
  { workspace, jobs: { pending }, page, opener }: TabOptions,
): (change: PageChange) => void {
  const { events } = runtime;
  const tab = page.id;
  const running = new Map<Job, Deadline>();

  async function run(job: Job): Promise<void> {
    const deadline = job.deadline.child();
    running.set(job, deadline);
    try {
      // The race frees the tab at the deadline, even if the driver is slow to notice it.
      pending.resolve(job.id, await deadline.race(job.run(page, deadline)));
    } catch (error) {
      pending.reject(job.id, error);
    } finally {
      running.delete(job);
    }
  }

  function interrupt(concerns: (job: Job) => boolean): void {
    for (const [job, deadline] of running) if (concerns(job)) deadline.abort(personInterrupted());
  }

  const effects: Effects<'tab'> = {
    delays: tabDelays(runtime.timings),
    actions: {
      admit(_, { call }) {
        const job = pending.payload(call);
        if (!job) return self.send({ type: 'call.ended', call });
        // A call's deadline is aborted when the call ends, whatever the outcome.
        onAbort(job.deadline.signal, (reason) => {
          running.get(job)?.abort(reason);
          self.send({ type: 'call.ended', call });
        });
      },
      start(_, { call }) {
        const job = pending.payload(call);
        if (job) void run(job);
      },
      refuse: (_, { call, obstacle }) => pending.reject(call, refusal(obstacle, page)),
      interruptInput: () => interrupt((job) => ['click', 'type', 'upload'].includes(job.capability)),
      hideFromAgents() {
        page.setPrivate(true);
        interrupt(() => true);
      },
      showToAgents: () => page.setPrivate(false),
      announceClosed({ context }) {
        events.send('workspace', workspace, { type: 'tab.closed', tab });
        events.send('picker', workspace, { type: 'tab.closed', tab });
        for (const { call } of context.waiting) pending.reject(call, tabNotFound(tab, 'closed before this call ran'));
      },
    },
  };
  const self: Self<'tab'> = runtime.system.spawn('tab', tab, effects, undefined);

  const opened = { type: 'tab.opened', tab, opener: opener?.id ?? null } as const;
  events.send('workspace', workspace, opened);
  if (opener) events.send('control', workspace, opened);
  return (change) => self.send({ type: EVENT_FOR[change] });
}
