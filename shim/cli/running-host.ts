import type { DoorRequest } from '../../protocol/door.ts';
import { DoorClient } from '../../protocol/wire/door-client.ts';
import { dialDoor } from '../../protocol/wire/door-socket.ts';
import { requireSameProtocol } from '../../protocol/wire/find-host.ts';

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
