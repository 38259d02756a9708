import { expect, vi } from 'vitest';
import { ownScript, shellLine } from '../../protocol/config/own-command.ts';
import { newProject } from './host.ts';

/** A remote machine has no browser and no bus of its own. */
export const newRemote = () => newProject({ PORTHOLE_CHROMIUM: '/missing', PORTHOLE_NATS_SERVER: '/missing' });

export const portholeOn = (remote) => shellLine(['env', `PORTHOLE_HOME=${remote.home}`, process.execPath, ownScript()]);

/** Starts `porthole relay` on the desktop, and waits until it has connected. */
export async function startRelay(desktop, ...args) {
  const relay = desktop.start('relay', '--name', 'box', ...args);
  await vi.waitFor(() => expect(relay.output.stderr).toContain('Connected'), { timeout: 20_000 });
  return relay;
}

export async function relayedPair(variables = {}) {
  const [desktop, remote] = [newProject(variables), newRemote()];
  const relay = await startRelay(desktop, '--exec', `${portholeOn(remote)} relay --stdio`);
  return { desktop, remote, relay, agent: (...flags) => remote.agent(['--browser', 'desktop', ...flags]) };
}
