import { onAbort } from '../../../protocol/abort.ts';
import type { Step } from '../../../protocol/steps.ts';
import type { TimelineBreak, TimelineEntry, TimelineUpdate } from '../../../protocol/timeline.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { timelineEntryOf } from './timeline-entry.ts';
import { workspaceIdIn } from './workspace-state.ts';

/** Most calls end within this long, and so are sent once. */
const BATCH_MS = 50;

/** Sends a workspace's timeline, and then its changes until `signal` aborts. A slow reader gets fewer, larger updates. */
export function feedTimeline(
  workspace: Workspace,
  send: (update: TimelineUpdate) => Promise<void>,
  signal: AbortSignal,
): void {
  const { steps, closedBrowsers, runtime } = workspace;
  let sent = new Map<number, { step: Step; json: string }>();
  let sentBreaks: readonly TimelineBreak[] | undefined;
  let [isDue, isBusy] = [false, false];
  let cancelTimer: (() => void) | undefined;

  function nextUpdate(): TimelineUpdate | undefined {
    const entries: TimelineEntry[] = [];
    const before = sent;
    sent = new Map();
    for (const step of steps.all()) {
      let known = before.get(step.n);
      if (known?.step !== step) {
        const entry = timelineEntryOf(step, workspace.sessions.get(step.by.session)?.name);
        const json = JSON.stringify(entry);
        if (json !== known?.json) entries.push(entry);
        known = { step, json };
      }
      sent.set(step.n, known);
    }
    const removed = [...before.keys()].filter((n) => !sent.has(n));
    const { breaks } = closedBrowsers;
    if (entries.length + removed.length === 0 && breaks === sentBreaks) return undefined;
    const isFirst = !sentBreaks;
    sentBreaks = breaks;
    return { workspace: workspace.name, isFirst, entries, removed, breaks, isCut: steps.hasOverflowed };
  }

  async function flush(): Promise<void> {
    [isDue, isBusy] = [false, true];
    const update = nextUpdate();
    if (update) await send(update);
    isBusy = false;
    flushSoonIfDue();
  }

  function flushSoonIfDue(): void {
    if (!isDue || isBusy || signal.aborted) return;
    isBusy = true;
    cancelTimer = runtime.clock.after(BATCH_MS, () => void flush());
  }

  function changed(): void {
    isDue = true;
    flushSoonIfDue();
  }

  const stops = [
    steps.watchAll(changed),
    // The attention chart changes during the person's typing and after it, which may have entered a secret.
    runtime.system.watch(
      (actor) => actor.startsWith('attention.') && workspaceIdIn(actor) === workspace.id && changed(),
    ),
    () => cancelTimer?.(),
  ];
  onAbort(signal, () => stops.forEach((stop) => stop()));
  void flush();
}
