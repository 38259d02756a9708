import { profileDelays } from '../../machines/profile.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { View } from '../runtime/system.ts';

export function spawnProfile(runtime: Runtime, workspace: string, name: string, keep: boolean): View<'profile'> {
  const effects: Effects<'profile'> = {
    delays: profileDelays(runtime.timings),
    actions: {
      restartBrowser({ context }) {
        const changed = { type: 'profile.changed', keep: context.keep } as const;
        runtime.signIns
          ?.setKept({ id: workspace, name }, context.keep)
          .catch((error: unknown) => runtime.report('keepSignedIn could not be saved', error));
        runtime.events.send('workspace', workspace, changed);
        runtime.events.send('vm', workspace, changed);
      },
    },
  };
  return runtime.system.spawn('profile', workspace, effects, { keep });
}
