import { stageDelays } from '../../machines/presence.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { View } from '../runtime/system.ts';
import { panelId } from './panel.ts';

export function spawnStage(runtime: Runtime, workspace: string): View<'stage'> {
  const { post } = runtime;
  const tellPanel = (session: string | null, type: 'spotlight.on' | 'spotlight.off') => {
    if (session) post.send('panel', panelId(workspace, session), { type });
  };
  const effects: Effects<'stage'> = {
    delays: stageDelays(runtime.timings),
    actions: {
      light: ({ context }) => tellPanel(context.focused, 'spotlight.on'),
      dim: ({ context }) => tellPanel(context.focused, 'spotlight.off'),
      announceLeft: (_, { viewer }) => post.send('control', workspace, { type: 'viewer.left', viewer }),
    },
  };
  return runtime.system.spawn('stage', workspace, effects, undefined);
}
