import type { DoorRequest } from '../../protocol/control-messages.ts';
import { DoorClient } from '../../protocol/client/control-client.ts';
import { dialDoor } from '../../protocol/client/control-socket.ts';
import { requireSameProtocol } from '../../protocol/client/find-host.ts';

/** Gives whether a host was there to answer. It starts none. */
export async function tellRunningHost(home: string, request: DoorRequest): Promise<boolean> {
  const door = await DoorClient.over(await dialDoor(home));
  try {
    if (door) requireSameProtocol(door.host);
    return (await door?.ask(request)) !== undefined;
  } finally {
    door?.close();
  }
}
