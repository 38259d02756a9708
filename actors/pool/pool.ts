import { poolDelays } from '../../machines/pool.ts';
import { ignore } from '../../protocol/abort.ts';
import type { BrowserSource } from '../adapters/source/source.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects, Self, View } from '../runtime/system.ts';
import type { Browsers } from '../vm/browsers.ts';

/** Spawns the pool actor. A spare belongs to the pool until it is given away, which may be before it is ready. */
export function spawnPool(runtime: Runtime, browsers: Browsers, source: Pick<BrowserSource, 'launch'>): View<'pool'> {
  const { events } = runtime;
  const effects: Effects<'pool'> = {
    delays: poolDelays(runtime.timings),
    actions: {
      boot({ context: { browser: id, spareIsolation: isolation } }) {
        if (!id) return;
        const spare = browsers.launch({ id, isolation }, source);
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
