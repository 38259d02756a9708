import { controlDelays } from '../../machines/control.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { View } from '../runtime/system.ts';
import type { Desk } from '../tab/jobs.ts';

export function spawnControl(runtime: Runtime, workspace: string, desk: Desk): View<'control'> {
  const { events } = runtime;
  const effects: Effects<'control'> = {
    delays: controlDelays(runtime.timings),
    actions: {
      holdTab: (_, { tab }) => events.send('tab', tab, { type: 'control.held' }),
      releaseTabs({ context }) {
        for (const tab of context.tabs) events.send('tab', tab, { type: 'control.released' });
      },
      answer({ context }, { ending }) {
        for (const call of context.waiting) desk.handoffs.resolve(call, ending);
      },
    },
  };
  return runtime.system.spawn('control', workspace, effects, undefined);
}
