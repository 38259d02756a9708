import { presenceDelays } from '../../machines/presence.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, View } from '../runtime/system.ts';
import { panelId } from './panel.ts';

export function spawnPresence(
  runtime: Runtime,
  workspace: string,
  onViewerLeft: (viewer: string) => void,
): View<'stage'> {
  const { events } = runtime;
  const tellPanel = (session: string | null, type: 'spotlight.on' | 'spotlight.off') => {
    if (session) events.send('panel', panelId(workspace, session), { type });
  };
  const effects: Effects<'stage'> = {
    delays: presenceDelays(runtime.timings),
    actions: {
      light: ({ context }) => tellPanel(context.focused, 'spotlight.on'),
      dim: ({ context }) => tellPanel(context.focused, 'spotlight.off'),
      announceLeft: (_, { viewer }) => onViewerLeft(viewer),
    },
  };
  return runtime.system.spawn('stage', workspace, effects, undefined);
}
