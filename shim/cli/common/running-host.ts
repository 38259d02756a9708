import type { ControlRequest } from '../../../protocol/control-messages.ts';
import { ControlClient } from '../../../protocol/client/control-client.ts';
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { requireSameProtocol } from '../../../protocol/client/find-host.ts';

/** Returns the host's answer, or undefined if no host is running. Never starts one. */
export async function askRunningHost(home: string, request: ControlRequest): Promise<unknown> {
  const control = await ControlClient.over(await dialControlSocket(home));
  try {
    if (control) requireSameProtocol(control.host);
    return await control?.ask(request);
  } finally {
    control?.close();
  }
}
