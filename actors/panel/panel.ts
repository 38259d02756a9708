import { panelDelays } from '../../machines/panel.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Supervised } from '../runtime/system.ts';

/** A session's id is unique only within its workspace. */
export const panelId = (workspace: string, session: string): string => `${workspace}-${session}`;

/** The effects of the panel chart: while it is shown, it holds a lease on a browser that it `showsPages` of. */
export function spawnPanel(
  runtime: Runtime,
  workspace: string,
  session: string,
  showsPages: boolean,
): Supervised<'panel'> {
  const { post, timings, settings } = runtime;
  const lease = `p${session}`;
  let shown = false;
  function releaseBrowser(): void {
    shown = false;
    post.send('vm', workspace, { type: 'use.ended', lease });
  }

  const effects: Effects<'panel'> = {
    delays: panelDelays(timings),
    actions: {
      useBrowser() {
        shown = showsPages;
        void runtime.sidecars.resolve(settings.isolation).then((isolation) => {
          if (shown)
            post.send('vm', workspace, {
              type: 'use.began',
              lease,
              forMs: 2 * timings.viewerMs,
              isolation,
              network: settings.network,
            });
        });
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
