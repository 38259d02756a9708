import { tabDelays } from '../../machines/tab.ts';
import { onAbort, untilAborted } from '../../protocol/abort.ts';
import type { Page, PageChange } from '../adapters/page/driver.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Self } from '../runtime/system.ts';
import type { Desk, Job } from './jobs.ts';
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
  desk: Desk;
  page: Page;
  opener: Page | undefined;
}

/** The effects of the tab chart: it alone runs calls on its page. Gives the listener for that page's changes. */
export function spawnTab(
  runtime: Runtime,
  { workspace, desk, page, opener }: TabOptions,
): (change: PageChange) => void {
  const { events } = runtime;
  const tab = page.id;
  const running = new Map<Job, AbortController>();

  async function run(call: string, job: Job): Promise<void> {
    const stop = new AbortController();
    running.set(job, stop);
    try {
      // The tab is freed at the deadline even if the driver is slow to notice it.
      desk.jobs.resolve(
        call,
        await untilAborted(job.perform(page, { signal: stop.signal, files: job.files }), stop.signal),
      );
    } catch (error) {
      desk.jobs.reject(call, error);
    } finally {
      running.delete(job);
    }
  }

  function interrupt(concerns: (job: Job) => boolean): void {
    for (const [job, stop] of running) if (concerns(job)) stop.abort(personInterrupted());
  }

  const effects: Effects<'tab'> = {
    delays: tabDelays(runtime.timings),
    actions: {
      admit(_, { call }) {
        const job = desk.jobs.payload(call);
        if (!job) return self.send({ type: 'call.ended', call });
        // A call's signal aborts when it has ended, however that came about.
        onAbort(job.signal, (reason) => {
          running.get(job)?.abort(reason);
          self.send({ type: 'call.ended', call });
        });
      },
      start(_, { call }) {
        const job = desk.jobs.payload(call);
        if (job) void run(call, job);
      },
      refuse: (_, { call, obstacle }) => desk.jobs.reject(call, refusal(obstacle, page)),
      interruptInput: () => interrupt((job) => ['click', 'type', 'upload'].includes(job.capability)),
      hideFromAgents() {
        page.recordBodies(false);
        interrupt(() => true);
      },
      showToAgents: () => page.recordBodies(true),
      announceClosed({ context }) {
        events.send('workspace', workspace, { type: 'tab.closed', tab });
        events.send('picker', workspace, { type: 'tab.closed', tab });
        for (const { call } of context.waiting) desk.jobs.reject(call, tabNotFound(tab, 'closed before this call ran'));
      },
    },
  };
  const self: Self<'tab'> = runtime.system.spawn('tab', tab, effects, undefined);

  const opened = { type: 'tab.opened', tab, opener: opener?.id ?? null } as const;
  events.send('workspace', workspace, opened);
  if (opener) events.send('control', workspace, opened);
  return (change) => self.send({ type: EVENT_FOR[change] });
}
