// The ways in which a desktop reaches a remote machine.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { invalidArgument, messageOf, PortholeError } from '../../protocol/errors.ts';
import { commandStream } from './command-stream.ts';
import { isLoopbackName } from '../../protocol/transport/listen.ts';
import { shellLine } from '../../protocol/config/own-command.ts';
import type { Loan } from './relay-client.ts';
import { dialWebSocket, TOKEN_VARIABLE } from './web-socket.ts';

export interface Way extends Pick<Loan, 'dial'> {
  /** What the desktop calls that machine. The remote has no say in it, so it cannot pass for another. */
  name: string;
}

export interface WayOptions {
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

export const throughCommand = (line: string): Way => ({
  name: `exec-${createHash('sha256').update(line).digest('hex').slice(0, 8)}`,
  dial: () => commandStream(line),
});

export function wayTo(address: string, options: WayOptions): Way {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname || url.password || !['ssh:', 'ws:', 'wss:'].includes(url.protocol)) {
    throw invalidArgument(
      'That is no address for a relay. Give ssh://[USER@]HOST[:PORT] or wss://HOST[:PORT], with no password.',
    );
  }
  const user = decodeURIComponent(url.username);
  const name = `${user && `${user}@`}${url.host}`.replaceAll(':', '_');
  return { name, dial: url.protocol === 'ssh:' ? throughSsh(url, user, options) : throughWebSocket(url, options) };
}

/** The remote is not trusted, so it gets no agent, display or port, whatever the person's ssh_config forwards. */
function throughSsh({ hostname, port }: URL, user: string, { remoteCommand = 'porthole' }: WayOptions): Way['dial'] {
  const flags = ['-T', '-a', '-x', '-o', 'ClearAllForwardings=yes', '-o', 'RemoteCommand=none'];
  const where = [...(port ? ['-p', port] : []), ...(user ? ['-l', user] : []), '--', hostname.replace(/[[\]]/g, '')];
  return throughCommand(shellLine(['ssh', ...flags, ...where, `${remoteCommand} relay --stdio`])).dial;
}

function throughWebSocket(url: URL, { tokenFile, ca }: WayOptions): Way['dial'] {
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
  return () => dialWebSocket(url, token, authority);
}
