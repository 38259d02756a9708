// The client's side of SOCKS5 (RFC 1928), with a user name and password (RFC 1929). The proxy resolves the name.
import type { Duplex } from 'node:stream';
import ipaddr from 'ipaddr.js';
import { literalOf } from './addresses.ts';
import { BY_NAME, CONNECT, NO_AUTHENTICATION, readingFields, VERSION, type Destination } from './socks.ts';

const [PASSWORD, PASSWORD_VERSION] = [2, 1];
const [IPV4, IPV6] = [1, 4];

const counted = (text: string) => [Buffer.byteLength(text), ...Buffer.from(text)];

function addressOf(host: string): number[] {
  const bytes = literalOf(host) ? ipaddr.parse(host).toByteArray() : undefined;
  return bytes ? [bytes.length === 4 ? IPV4 : IPV6, ...bytes] : [BY_NAME, ...counted(host)];
}

/** Asks the SOCKS proxy on `socket` to connect it to `destination`. */
export const socksConnect = (socket: Duplex, proxy: URL, { host, port }: Destination, signal: AbortSignal) =>
  readingFields(socket, signal, async (take) => {
    const [user, password] = [decodeURIComponent(proxy.username), decodeURIComponent(proxy.password)];
    const methods = user ? [NO_AUTHENTICATION, PASSWORD] : [NO_AUTHENTICATION];
    socket.write(Uint8Array.of(VERSION, methods.length, ...methods));
    const [version, method = -1] = await take(2);
    if (version !== VERSION) throw new Error("the machine's proxy does not speak SOCKS5");
    if (!methods.includes(method)) throw new Error("the machine's proxy needs a user name and password");
    if (method === PASSWORD) {
      socket.write(Uint8Array.of(PASSWORD_VERSION, ...counted(user), ...counted(password)));
      if ((await take(2))[1] !== 0) throw new Error("the machine's proxy refused the password");
    }

    socket.write(Uint8Array.of(VERSION, CONNECT, 0, ...addressOf(host), port >> 8, port & 0xff));
    const [, status, , kind] = await take(4);
    if (status !== 0) throw new Error(`the machine's proxy answered with SOCKS error ${String(status)}`);
    const addressBytes = kind === IPV4 ? 4 : kind === IPV6 ? 16 : (await take(1)).readUInt8();
    await take(addressBytes + 2);
  });
