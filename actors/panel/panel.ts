import { panelDelays } from '../../machines/panel.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Supervised } from '../runtime/system.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A session's id is unique only within its workspace. */
export const panelId = (workspace: string, session: string): string => `${workspace}-${session}`;

/** The effects of the panel chart: while it is shown, it holds a lease on its workspace's sidecar. */
export function spawnPanel(owner: Workspace, session: string): Supervised<'panel'> {
  const { runtime, id: workspace } = owner;
  const { events, timings } = runtime;
  const lease = `p${session}`;
  let shown = false;
  async function holdLease(): Promise<void> {
    const { isolation: asked, network } = owner.settings;
    const isolation = await runtime.sidecars.resolve(asked);
    if (shown)
      events.send('vm', workspace, { type: 'use.began', lease, forMs: 2 * timings.viewerMs, isolation, network });
  }
  function releaseBrowser(): void {
    shown = false;
    events.send('vm', workspace, { type: 'use.ended', lease });
  }

  const effects: Effects<'panel'> = {
    delays: panelDelays(timings),
    actions: {
      useBrowser() {
        shown = !owner.isOwnBrowser;
        holdLease().catch((error: unknown) => runtime.report('A panel cannot start its browser', error));
      },
      releaseBrowser,
    },
  };
  const self = runtime.system.spawn('panel', panelId(workspace, session), effects, undefined);
  return {
    get state() {
      return self.state;
    },
    watch: (listener) => self.watch(listener),
    end() {
      if (shown) releaseBrowser();
      self.end();
    },
  };
}
