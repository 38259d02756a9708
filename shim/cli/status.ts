import { hostStatus } from '../../protocol/status.ts';
import { DoorClient } from '../../protocol/wire/door-client.ts';
import { dialDoor } from '../../protocol/wire/door-socket.ts';
import { requireSameProtocol } from '../../protocol/wire/find-host.ts';
import { homeFolder } from '../../protocol/wire/home.ts';

const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** It starts no host, and wakes no browser. */
export async function status({ json = false }: { json?: boolean }): Promise<void> {
  const door = await DoorClient.over(await dialDoor(homeFolder()));
  let answer: unknown;
  try {
    if (door) requireSameProtocol(door.host);
    answer = await door?.ask({ type: 'status' });
  } finally {
    door?.close();
  }
  if (answer === undefined)
    return console.log(json ? JSON.stringify({ pid: null, workspaces: [] }) : 'No host is running.');

  const host = hostStatus.parse(answer);
  if (json) return console.log(JSON.stringify(host));
  console.log(
    `Porthole ${host.version}, pid ${host.pid}. Spare browser: ${host.spare}. LAN address: ${host.lanAddress ?? 'none'}.`,
  );
  for (const { name, state, isolation, tabs, sessions } of host.workspaces) {
    console.log(
      `${state.padEnd(10)} ${isolation.padEnd(8)} ${count(tabs, 'tab').padEnd(8)} ${count(sessions, 'agent').padEnd(9)} ${name}`,
    );
  }
}
