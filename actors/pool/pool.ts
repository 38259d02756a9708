import { poolDelays } from '../../machines/pool.ts';
import { ignore } from '../../protocol/abort.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Self, View } from '../runtime/system.ts';

/** The effects of the pool chart. A spare belongs to the pool until it is given away, which may be before it is ready. */
export function spawnPool(runtime: Runtime): View<'pool'> {
  const { events, browsers } = runtime;
  const effects: Effects<'pool'> = {
    delays: poolDelays(runtime.timings),
    actions: {
      boot({ context: { browser: id, spareIsolation: isolation } }) {
        if (!id) return;
        const spare = browsers.launch({ id, isolation });
        spare.onExit = () => self.send({ type: 'spare.failed', browser: id });
        spare.started.then(() => self.send({ type: 'spare.ready', browser: id }), spare.onExit);
      },
      freeze: ({ context }) => void browsers.get(context.browser)?.freeze().catch(ignore),
      destroy: ({ context }) => void browsers.get(context.browser)?.destroy(),
      give({ context: { browser, spareIsolation: isolation } }, { workspace }) {
        if (browser) events.send('vm', workspace, { type: 'spare.given', browser, isolation });
      },
      refuse: (_, { workspace }) => events.send('vm', workspace, { type: 'spare.refused' }),
    },
  };
  const self: Self<'pool'> = runtime.system.spawn('pool', SINGLETON, effects, { prefix: runtime.newId('s', 7) });
  return self;
}
