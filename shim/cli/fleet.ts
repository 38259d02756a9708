import { PortholeError } from '../../protocol/errors.ts';
import { fleetName, fleetPermissions } from '../../protocol/fleet.ts';
import { DEFAULT_TIMINGS } from '../../protocol/timings.ts';
import { DoorClient } from '../../protocol/client/control-client.ts';
import { dialDoor } from '../../protocol/client/control-socket.ts';
import { requireSameProtocol } from '../../protocol/client/find-host.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { fleetIdOf } from '../../protocol/config/ids.ts';

export function permissions({ workspace, json }: { workspace?: string; json?: boolean }): void {
  const all = fleetPermissions(workspace === undefined ? '*' : fleetIdOf(fleetName(workspace)));
  if (json) return console.log(JSON.stringify(all));
  console.log('# For the "authorization" block of nats-server. Give a user one as: permissions: $PORTHOLE_AGENT');
  for (const [kind, { publish, subscribe }] of Object.entries(all)) {
    const lists = [`publish: ${JSON.stringify(publish)}`, `subscribe: ${JSON.stringify(subscribe)}`];
    console.log(`PORTHOLE_${kind.toUpperCase()} = {\n  ${lists.join('\n  ')}\n}`);
  }
}

/** Returns when the host has gone. */
export async function drain(): Promise<void> {
  const door = await DoorClient.over(await dialDoor(homeFolder()));
  if (!door) throw new PortholeError('HOST_UNAVAILABLE', "No host is running. Run this with the host's PORTHOLE_HOME.");
  try {
    requireSameProtocol(door.host);
    await door.ask({ type: 'drain' });
    console.error(
      `The host takes no more workspaces. Browsers in use get ${DEFAULT_TIMINGS.drainMs / 1000} s to fall idle.`,
    );
    await door.nextAnswer(2 * DEFAULT_TIMINGS.drainMs);
    console.log('The host has drained, and stopped.');
  } finally {
    door.close();
  }
}
