import { panelDelays } from '../../machines/panel.ts';
import type { BrowserSpec } from '../../protocol/settings.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, Supervised } from '../runtime/system.ts';
import type { Vm } from '../vm/vm.ts';

/** A session's id is unique only within its workspace. */
export const panelId = (workspace: string, session: string): string => `${workspace}-${session}`;

interface PanelOptions {
  workspace: string;
  session: string;
  vm: Pick<Vm, 'hold' | 'release'>;
  /** The browser to start when the panel is shown, or undefined if the panel shows none. */
  specToShow: () => Promise<BrowserSpec | undefined>;
}

/** Spawns a session's panel actor, which holds a lease on the workspace's browser while it is shown. */
export function spawnPanel(
  runtime: Runtime,
  { workspace, session, vm, specToShow }: PanelOptions,
): Supervised<'panel'> {
  const { timings, system, report } = runtime;
  const lease = `p${session}`;
  const isShown = () => self.state.status === 'active' && self.state.matches({ view: 'shown' });
  async function holdLease(): Promise<void> {
    const spec = await specToShow();
    if (spec && isShown()) vm.hold({ lease, forMs: 2 * timings.viewerMs, ...spec });
  }

  const effects: Effects<'panel'> = {
    delays: panelDelays(timings),
    actions: {
      useBrowser: () => void holdLease().catch((error: unknown) => report('A panel cannot start its browser', error)),
      releaseBrowser: () => vm.release(lease),
    },
  };
  const self: Supervised<'panel'> = system.spawn('panel', panelId(workspace, session), effects, undefined);
  return {
    get state() {
      return self.state;
    },
    watch: self.watch,
    end() {
      if (isShown()) vm.release(lease);
      self.end();
    },
  };
}
