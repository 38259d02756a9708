import { once } from 'node:events';
import { duplexPair } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { fetchThrough } from '../../../../actors/adapters/egress/fetch.ts';
import { EgressProxy } from '../../../../actors/adapters/egress/proxy.ts';
import { upstreamsIn } from '../../../../actors/adapters/egress/upstream.ts';
import { LAN, newInternet, PUBLIC } from '../../../support/internet.ts';

function newProxy(env = {}) {
  const internet = newInternet();
  const proxy = new EgressProxy();
  proxy.route = { network: 'open', dialer: internet.dialer, isOwnPort: () => false, upstreamFor: upstreamsIn(env) };
  const get = async (url, page = 'http://localhost') =>
    Buffer.from(
      await fetchThrough(proxy, url, { page, maxBytes: 100, signal: AbortSignal.timeout(30_000) }),
    ).toString();
  return { ...internet, proxy, get };
}

const says = (words) => ({ '*': (_, response) => response.end(words) });

/** A company's proxy, which tunnels to the made-up network unless it is told to answer with `status`. */
async function companyProxy({ serve, dialer }, status = 200) {
  const asked = [];
  const note = ({ method, url, headers }) =>
    asked.push(`${method} ${url} ${headers['proxy-authorization'] ?? ''}`.trim());
  const { server } = await serve(`${LAN}:3128`, {
    '*': (request, response) => note(request) && response.end('fetched'),
  });
  server.on('connect', async (request, socket) => {
    note(request);
    socket.on('error', () => socket.destroy()).write(`HTTP/1.1 ${status} X\r\n\r\n`);
    if (status !== 200) return socket.end();
    socket.pipe(await dialer.dial([PUBLIC], Number(request.url.split(':')[1]))).pipe(socket);
  });
  return asked;
}

test('public traffic goes through the upstream proxy, by name, while NO_PROXY and local traffic go direct', async () => {
  const net = newProxy({ HTTPS_PROXY: `http://ada:p%40ss@${LAN}:3128`, no_proxy: 'other.example, .direct.example' });
  const asked = await companyProxy(net);
  net.names.set('www.direct.example', [PUBLIC]);
  await net.serve(`${PUBLIC}:8080`, says('public'));
  await net.serve('127.0.0.1:8080', says('local'));
  const hosts = ['only-the-proxy-knows.example', 'www.direct.example', 'localhost'];
  expect(await Promise.all(hosts.map((host) => net.get(`http://${host}:8080`)))).toEqual(['public', 'public', 'local']);
  expect(asked).toEqual([`CONNECT only-the-proxy-knows.example:8080 Basic ${btoa('ada:p@ss')}`]);
});

test('a proxy that will not tunnel to port 80 gets absolute-form requests, and other errors are reported', async () => {
  const net = newProxy({ HTTPS_PROXY: `${LAN}:3128` });
  const asked = await companyProxy(net, 403);
  expect(await net.get('http://plain.example/a?b')).toBe('fetched');
  expect(asked.at(-1)).toBe('GET http://plain.example:80/a?b');
  await expect(net.get('https://plain.example')).rejects.toThrow("the machine's proxy answered 403");
});

test.each([
  [`${LAN}:3128`, "the machine's proxy cannot be reached (ECONNREFUSED)"],
  [`socks5://${LAN}`, "the machine's proxy cannot be reached (ECONNREFUSED)"],
  [`socks4://${LAN}:1080`, 'HTTPS_PROXY is not the address of an http, https or socks5 proxy'],
])('with the proxy %s unusable, nothing bypasses it', async (HTTPS_PROXY, reason) => {
  const net = newProxy({ HTTPS_PROXY });
  const site = await net.serve(`${PUBLIC}:80`);
  await expect(net.get(`http://${PUBLIC}`)).rejects.toThrow(reason);
  expect(site.requests).toEqual([]);
});

test("what is fetched for a page obeys that page's policy, through redirects too", async () => {
  const net = newProxy();
  const map = await net.serve('127.0.0.1:3443', says('map'), { secure: true });
  await net.serve(`${PUBLIC}:80`, { '*': (_, to) => to.writeHead(302, { location: 'https://localhost:3443' }).end() });
  for (const url of ['https://localhost:3443', `http://${PUBLIC}`])
    await expect(net.get(url, `http://${PUBLIC}/`)).rejects.toThrow('a public page may not reach');
  expect(map.requests).toEqual([]);
  expect(await net.get('https://localhost:3443')).toBe('map');
});

/** Connects to localhost:3000 as Chromium does. */
async function tunnel(proxy) {
  const [ours, theirs] = duplexPair();
  theirs.on('close', () => ours.push(null));
  proxy.accept(theirs);
  ours.write(Buffer.concat([Buffer.of(5, 1, 0, 5, 1, 0, 3, 9), Buffer.from('localhost'), Buffer.of(11, 184)]));
  while (!ours.read(12)) await once(ours, 'readable');
  return ours;
}

test('every request on a keep-alive connection is checked, not only the first', async () => {
  const { proxy, serve } = newProxy();
  const { requests } = await serve('127.0.0.1:3000');
  const socket = await tunnel(proxy);
  const ask = (path, origin) =>
    socket.write(`GET ${path} HTTP/1.1\r\nHost: localhost:3000\r\nOrigin: ${origin}\r\n\r\n`);
  ask('/own', 'http://localhost:5173');
  await expect.poll(() => requests).toEqual(['GET /own']);
  ask('/foreign', 'http://localhost.example');
  await text(socket);
  expect(requests).toEqual(['GET /own']);
  expect(proxy.explainFailure('http://localhost:3000/foreign')).toMatch(/^blocked by policy: a public page/);
  expect(proxy.explainFailure('http://localhost:3000/own')).toBeUndefined();
});

test('a local server is not dialled for what is not HTTP, as from a TURN client', async () => {
  const { proxy, dialled } = newProxy();
  const socket = await tunnel(proxy);
  socket.write('\0\x03\0\0 FLUSHALL\r\n\r\n');
  expect([await text(socket), dialled]).toEqual(['', []]);
});

test('a SOCKS request may arrive a byte at a time', async () => {
  const [ours, theirs] = duplexPair();
  newProxy().proxy.accept(theirs);
  const replies = [];
  ours.on('data', (chunk) => replies.push(...chunk));
  for (const byte of [5, 1, 0, 5, 1, 0, 3, 9, ...Buffer.from('localhost'), 11, 184]) {
    ours.write(Buffer.of(byte));
    await setImmediate();
  }
  await expect.poll(() => replies.slice(0, 4)).toEqual([5, 0, 5, 0]);
});
