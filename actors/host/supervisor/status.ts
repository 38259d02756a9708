import manifest from '../../../package.json' with { type: 'json' };
import { OWN_BROWSER } from '../../../protocol/own-browser.ts';
import type { HostStatus } from '../../../protocol/status.ts';
import { lanAddress } from '../../adapters/egress/addresses.ts';
import type { Supervisor } from './supervisor.ts';

export async function statusOf({ runtime, workspaces, pool }: Supervisor): Promise<HostStatus> {
  const usual = await runtime.sidecars.resolve(runtime.settings.isolation);
  return {
    pid: process.pid,
    version: manifest.version,
    lanAddress: lanAddress(),
    workspaces: [...workspaces.values()].map(({ name, id, vm, model, browserState }) => ({
      name,
      id,
      state: browserState,
      isolation: vm.state.context.browser ? vm.state.context.spec.isolation : name === OWN_BROWSER ? 'process' : usual,
      tabs: model.tabs.length,
      sessions: Object.values(model.sessions).filter(({ connections }) => connections > 0).length,
    })),
    spare: pool.state.matches({ stocked: 'frozen' }) ? 'ready' : pool.state.matches('stocked') ? 'starting' : 'none',
  };
}
