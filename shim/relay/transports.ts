// The transports by which a desktop reaches a remote machine: ssh, any shell command, or a WebSocket.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { invalidArgument, messageOf, PortholeError } from '../../protocol/errors.ts';
import { commandStream } from './command-stream.ts';
import { isLoopbackName } from '../../protocol/transport/listen.ts';
import { shellLine } from '../../protocol/config/own-command.ts';
import type { RelayClientOptions } from './relay-client.ts';

const TOKEN_VARIABLE = 'PORTHOLE_RELAY_TOKEN';

export interface RelayTransport extends Pick<RelayClientOptions, 'dial'> {
  /** The desktop's name for the remote. The remote cannot choose it, so it cannot impersonate another. */
  name: string;
}

export interface TransportOptions {
  remoteCommand?: string;
  tokenFile?: string;
  ca?: string;
}

export function readNamedFile(flag: string, path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw invalidArgument(`${flag} cannot be read: ${messageOf(error)}. Check its path.`);
  }
}

export const commandTransport = (command: string): RelayTransport => ({
  name: `exec-${createHash('sha256').update(command).digest('hex').slice(0, 8)}`,
  dial: () => commandStream(command),
});

export function transportFor(address: string, options: TransportOptions): RelayTransport {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname || url.password || !['ssh:', 'ws:', 'wss:'].includes(url.protocol)) {
    throw invalidArgument(
      'That is no address for a relay. Give ssh://[USER@]HOST[:PORT] or wss://HOST[:PORT], with no password.',
    );
  }
  const user = decodeURIComponent(url.username);
  const name = `${user && `${user}@`}${url.host}`.replaceAll(':', '_');
  return { name, dial: url.protocol === 'ssh:' ? sshDialer(url, user, options) : webSocketDialer(url, options) };
}

/** The remote is untrusted, so agent, X11 and port forwarding are off, whatever the person's ssh_config says. */
function sshDialer(
  { hostname, port }: URL,
  user: string,
  { remoteCommand = 'porthole' }: TransportOptions,
): RelayTransport['dial'] {
  const flags = ['-T', '-a', '-x', '-o', 'ClearAllForwardings=yes', '-o', 'RemoteCommand=none'];
  const where = [...(port ? ['-p', port] : []), ...(user ? ['-l', user] : []), '--', hostname.replace(/[[\]]/g, '')];
  return commandTransport(shellLine(['ssh', ...flags, ...where, `${remoteCommand} relay --stdio`])).dial;
}

function webSocketDialer(url: URL, { tokenFile, ca }: TransportOptions): RelayTransport['dial'] {
  if (url.protocol === 'ws:' && !isLoopbackName(url.hostname)) {
    throw new PortholeError('BLOCKED_BY_POLICY', 'Off loopback, a relay needs TLS. Use wss:// or ssh://.');
  }
  const token = (tokenFile ? readNamedFile('--token-file', tokenFile) : process.env[TOKEN_VARIABLE])?.trim();
  if (!token || !/^[!-~]+$/.test(token)) {
    throw invalidArgument(
      `This needs the remote's token, on one line. Put it in ${TOKEN_VARIABLE}, or give --token-file.`,
    );
  }
  const authority = ca && readNamedFile('--ca', ca);
  return async () => (await import('./web-socket.ts')).dialWebSocket(url, token, authority);
}
