import { once } from 'node:events';
import { createServer as createSecureServer } from 'node:https';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './files.ts';
import { LAN, newInternet, PUBLIC } from './internet.ts';
import { companyCertificate } from './ports.ts';

async function listen(internet, place, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  internet.ports.set(place, server.address().port);
  onTestFinished(() => void server.close());
}

/** `https://shop.example` has the company's certificate, and only the SOCKS proxy at `LAN` knows its name. */
export async function company() {
  const internet = newInternet();
  const { authority, ...tls } = companyCertificate(scratchFolder(), 'shop.example');
  const shop = createSecureServer(tls, (_, response) => response.end('<!doctype html><title>Shop</title>'));
  await listen(internet, `${PUBLIC}:443`, shop);
  const asked = [];
  async function relay(socket) {
    const answer = async (...bytes) =>
      (await Promise.all([once(socket, 'data'), socket.write(Buffer.from(bytes))]))[0][0];
    await once(socket, 'data');
    const signIn = await answer(5, 2);
    if (!signIn.equals(Buffer.from('\x01\x03ada\x04p@ss'))) return socket.end(Buffer.of(1, 1));
    const request = await answer(1, 0);
    asked.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    const site = await internet.dialer.dial([PUBLIC], 443);
    socket.pipe(site.on('error', () => socket.destroy())).pipe(socket);
  }
  const proxy = createServer((socket) => void relay(socket).catch(() => socket.destroy()));
  await listen(
    internet,
    `${LAN}:1080`,
    proxy.on('connection', (socket) => socket.on('error', () => socket.destroy())),
  );
  return { internet, authority, asked, proxy: `socks5://ada:p%40ss@${LAN}` };
}
