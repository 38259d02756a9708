import { profileDelays } from '../../machines/profile.ts';
import type { SignIns } from '../adapters/sign-ins/index.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, View } from '../runtime/system.ts';

interface ProfileOptions {
  /** The workspace's id and name. */
  id: string;
  name: string;
  signIns: SignIns | undefined;
  /** Returns `keepSignedIn` as the settings have it now. */
  readSetting: () => boolean;
}

export interface Profile extends View<'profile'> {
  /** Applies an edit of `keepSignedIn` in the settings file. Returns whether there was one. */
  followSetting(): boolean;
}

export function spawnProfile(runtime: Runtime, { id, name, signIns, readSetting }: ProfileOptions): Profile {
  const { events, report } = runtime;
  let setting = readSetting();
  const notDeleted = (error: unknown) => report('Kept sign-ins could not be deleted', error);

  async function saveSetting(keep: boolean): Promise<void> {
    await signIns?.saveSetting(name, keep);
    setting = readSetting();
  }

  const effects: Effects<'profile'> = {
    delays: profileDelays(runtime.timings),
    actions: {
      restartBrowser({ context: { keep } }) {
        if (keep !== setting)
          saveSetting(keep).catch((error: unknown) => report('keepSignedIn could not be saved', error));
        if (!keep) signIns?.forget(id).catch(notDeleted);
        events.send('workspace', id, { type: 'profile.changed', keep });
        events.send('vm', id, { type: 'profile.changed', keep });
      },
    },
  };
  // The setting may have been turned off while no host ran.
  if (!setting) signIns?.sweep(id).catch(notDeleted);
  const self = runtime.system.spawn('profile', id, effects, { keep: setting });
  return Object.assign(self, {
    followSetting() {
      if (setting === readSetting()) return false;
      setting = !setting;
      if (setting === self.state.context.keep) return false;
      self.send({ type: 'change.asked', keep: setting });
      self.send({ type: 'change.answered', confirmed: true });
      return true;
    },
  });
}
