import manifest from '../../../package.json' with { type: 'json' };
import type { SessionSettings } from '../../../protocol/settings.ts';
import type { HostStatus, JournalStatus } from '../../../protocol/status.ts';
import { lanAddress } from '../../adapters/egress/addresses.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Supervisor } from './supervisor.ts';

async function statusOfWorkspace({ name, id, vm, model, browserState, source }: Workspace, settings: SessionSettings) {
  const { browser, spec } = vm.state.context;
  const sessions = Object.values(model.sessions).filter(({ connections }) => connections > 0).length;
  const { isolation } = browser ? spec : await source.specFor(settings);
  const isExtensionConnected = await source.isConnected?.();
  return { name, id, state: browserState, isolation, tabs: model.tabs.length, sessions, isExtensionConnected };
}

export async function statusOf(
  { settings, workspaces, pool }: Supervisor,
  journal?: JournalStatus,
): Promise<HostStatus> {
  return {
    pid: process.pid,
    version: manifest.version,
    lanAddress: lanAddress(),
    workspaces: await Promise.all([...workspaces.values()].map((each) => statusOfWorkspace(each, settings))),
    journal,
    spare: pool.state.matches({ stocked: 'frozen' }) ? 'ready' : pool.state.matches('stocked') ? 'starting' : 'none',
  };
}
