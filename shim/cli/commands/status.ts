import { hostStatus, type HostStatus } from '../../../protocol/status.ts';
import { ControlClient } from '../../../protocol/client/control-client.ts';
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { requireSameProtocol } from '../../../protocol/client/find-host.ts';
import { homeFolder } from '../../../protocol/config/home.ts';

const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** It starts no host, and wakes no browser. */
export async function status({ json = false }: { json?: boolean }): Promise<void> {
  if (process.env.PORTHOLE_NATS_URL) return showFleet(json);
  const control = await ControlClient.over(await dialControlSocket(homeFolder()));
  let answer: unknown;
  try {
    if (control) requireSameProtocol(control.host);
    answer = await control?.ask({ type: 'status' });
  } finally {
    control?.close();
  }
  if (answer === undefined)
    return console.log(json ? JSON.stringify({ pid: null, workspaces: [] }) : 'No host is running.');

  const host = hostStatus.parse(answer);
  if (json) return console.log(JSON.stringify(host));
  console.log(
    `Porthole ${host.version}, pid ${host.pid}. Spare browser: ${host.spare}. LAN address: ${host.lanAddress ?? 'none'}.`,
  );
  showWorkspaces(host);
}

async function showFleet(json: boolean): Promise<void> {
  const members = await (await import('../../../protocol/client/find-in-fleet.ts')).fleetStatus(process.env);
  members.sort((a, b) => a.name.localeCompare(b.name));
  const workspaces = members.flatMap(({ name: host, workspaces }) => workspaces.map((each) => ({ ...each, host })));
  const fleet = members.map(({ workspaces: _listed, ...member }) => member);
  if (json) return console.log(JSON.stringify({ pid: null, workspaces, fleet }));
  if (members.length === 0) console.log('No host has joined this cluster.');
  for (const member of members) {
    const { name, state, placed, capacity, version, pid } = member;
    console.log(`${name}: ${state}, ${placed} of ${count(capacity, 'workspace')}. Porthole ${version}, pid ${pid}.`);
    showWorkspaces(member);
  }
}

/** A name may come from another machine, which may not steer the terminal. */
function showWorkspaces({ workspaces }: HostStatus): void {
  for (const { name, state, isolation, tabs, sessions } of workspaces) {
    console.log(
      `${state.padEnd(10)} ${isolation.padEnd(8)} ${count(tabs, 'tab').padEnd(8)} ${count(sessions, 'agent').padEnd(9)} ${name.replace(/\p{Cc}/gu, '\ufffd')}`,
    );
  }
}
