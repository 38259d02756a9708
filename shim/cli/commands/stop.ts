import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { PortholeError } from '../../../protocol/errors.ts';
import { ControlClient } from '../../../protocol/client/control-client.ts';
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { notedPid } from '../../../protocol/client/host-pid.ts';

const GREETING_TIMEOUT_MS = 5_000;
const STOP_TIMEOUT_MS = 20_000;
const EXIT_TIMEOUT_MS = 2_000;
const POLL_MS = 10;

export function stopCommand(program: Command): void {
  program.command('stop').description("Close all of Porthole's browsers, and stop the host.").action(stop);
}

/** Ends the host and all that it started, and returns when they have gone. */
async function stop(): Promise<void> {
  const home = homeFolder();
  const socket = await dialControlSocket(home);
  if (!socket) return console.log('No host is running.');
  const pid = await notedPid(home);
  try {
    const control = await ControlClient.over(socket, GREETING_TIMEOUT_MS);
    await control?.ask({ type: 'stop' });
    // The control socket is the last thing that the host closes.
    await control?.nextAnswer(STOP_TIMEOUT_MS);
  } catch (error) {
    if (!pid)
      throw new PortholeError('HOST_UNAVAILABLE', 'The host does not answer. Quit the app that runs it.', {
        cause: error,
      });
    process.kill(pid, 'SIGKILL');
  }
  for (let waited = 0; pid && waited < EXIT_TIMEOUT_MS && (await isRunning(pid)); waited += POLL_MS)
    await sleep(POLL_MS);
  console.log('The host has stopped.');
}

async function isRunning(pid: number): Promise<boolean> {
  try {
    // A zombie counts as stopped: a container may have no init process to reap it.
    process.kill(pid, 0);
    return !(process.platform === 'linux' && /\) Z /.test(await readFile(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}
