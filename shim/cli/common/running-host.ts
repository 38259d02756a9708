import type { ControlRequest } from '../../../protocol/control-messages.ts';
import { ControlClient } from '../../../protocol/client/control-client.ts';
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { requireSameProtocol } from '../../../protocol/client/find-host.ts';

/** Gives whether a host was there to answer. It starts none. */
export async function tellRunningHost(home: string, request: ControlRequest): Promise<boolean> {
  const control = await ControlClient.over(await dialControlSocket(home));
  try {
    if (control) requireSameProtocol(control.host);
    return (await control?.ask(request)) !== undefined;
  } finally {
    control?.close();
  }
}
