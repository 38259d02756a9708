// The short way of `porthole call`, to a host that is running. It is in the launcher, and loads no schema: the host
// (`actors/host/shell-calls.ts`) is this very version, and reads the command line.
import { realpathSync } from 'node:fs';
import type { Socket } from 'node:net';
import manifest from '../../../package.json' with { type: 'json' };
import { ignore } from '../../../protocol/abort.ts';
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { viewOfFolder } from '../../../protocol/config/folder-view.ts';
import { hasDesktop } from '../../../protocol/config/has-desktop.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import type { ShellAdmission, ShellCall } from '../../../protocol/control-messages.ts';
import type { ToolResult } from '../../../protocol/result.ts';
import { onMessage, parseJsonBytes, sendMessage, takeFirstLine } from '../../../protocol/transport/framing.ts';
import type { Message } from '../../../protocol/transport/rpc-frames.ts';
import { printResult } from './print-result.ts';
import { handOver } from './sent-call.ts';

const ADMISSION_TIMEOUT_MS = 2_000;

/** A call that takes longer needs polling, which finds a lost message or a silent host. */
const REPLY_TIMEOUT_MS = 2_000;

/** What the settings and the choice of a project read. */
const HOSTS_VARIABLES = /^(PORTHOLE_|CLAUDE_PROJECT_DIR$)/;

/**
 * Returns whether the call was answered and printed. If not, the whole command must run. Either nothing has been sent, or
 * that command is handed the connection.
 */
export async function quickCall(words: string[]): Promise<boolean> {
  const socket = await dialControlSocket(homeFolder()).catch(ignore);
  const admission = socket && (await askAdmission(socket, words).catch(ignore));
  const result = admission && (await send(socket, admission));
  if (!admission || result) socket?.destroy();
  if (result) printResult(result);
  return result !== undefined;
}

async function askAdmission(socket: Socket, words: string[]): Promise<ShellAdmission | undefined> {
  const start = realpathSync.native(process.cwd());
  const call: ShellCall = {
    type: 'shellCall',
    version: manifest.version,
    words,
    start,
    view: viewOfFolder(start),
    env: hostsVariables(),
    hasDesktop: hasDesktop(process.env),
  };
  socket.write(`${JSON.stringify(call)}\n`);
  const timer = setTimeout(() => socket.destroy(), ADMISSION_TIMEOUT_MS);
  const nextLine = () => takeFirstLine(socket.resume(), (line) => line as Partial<ShellAdmission> | undefined);
  const answer = (await nextLine()) && (await nextLine());
  clearTimeout(timer);
  return answer?.client ? (answer as ShellAdmission) : undefined;
}

/** On Windows, a variable is found however its name is capitalized. */
function hostsVariables(): ShellCall['env'] {
  const names = Object.keys(process.env).map((name) => (process.platform === 'win32' ? name.toUpperCase() : name));
  return Object.fromEntries(
    names.filter((name) => HOSTS_VARIABLES.test(name)).map((name) => [name, process.env[name]]),
  );
}

/** Resolves with the result if that is the first thing to happen. Otherwise, hands the connection over. */
function send(socket: Socket, { workspace, client, request }: ShellAdmission): Promise<ToolResult | undefined> {
  const header: Omit<Message, 'bytes'> = { link: client, frame: { type: 'request', id: 1, open: [], body: request } };
  sendMessage(socket, Buffer.from(`${JSON.stringify(header)}\n`));
  return new Promise((resolve) => {
    let receive = (message: Uint8Array) => {
      const { frame } = (parseJsonBytes(message) ?? {}) as Partial<Message>;
      if (frame?.type !== 'reply' || frame.problem) return giveUp([message]);
      stopWaiting();
      resolve((frame.body as { result: ToolResult }).result);
    };
    function stopWaiting(): void {
      clearTimeout(timer);
      socket.off('close', onClose);
    }
    function giveUp(unread: Uint8Array[]): void {
      stopWaiting();
      receive = handOver(socket, { workspace, client }, unread);
      resolve(undefined);
    }
    const onClose = () => giveUp([]);
    const timer = setTimeout(onClose, REPLY_TIMEOUT_MS);
    onMessage(socket.once('close', onClose).resume(), (message) => receive(message));
  });
}
