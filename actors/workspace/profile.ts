import { profileDelays } from '../../machines/profile.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, View } from '../runtime/system.ts';

interface ProfileOptions {
  workspace: string;
  keep: boolean;
  /** Stores the new value of `keepSignedIn`. */
  save: (keep: boolean) => Promise<void> | undefined;
}

export function spawnProfile(runtime: Runtime, { workspace, keep, save }: ProfileOptions): View<'profile'> {
  const effects: Effects<'profile'> = {
    delays: profileDelays(runtime.timings),
    actions: {
      restartBrowser({ context }) {
        const changed = { type: 'profile.changed', keep: context.keep } as const;
        save(context.keep)?.catch((error: unknown) => runtime.report('keepSignedIn could not be saved', error));
        runtime.events.send('workspace', workspace, changed);
        runtime.events.send('vm', workspace, changed);
      },
    },
  };
  return runtime.system.spawn('profile', workspace, effects, { keep });
}
