// The proxy's HTTP/2, as seen by a client that can send and observe more than a page can.
import { once } from 'node:events';
import { connect, createSecureServer } from 'node:http2';
import { connect as connectTcp, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { fetchThrough } from '../../../../actors/adapters/egress/fetch.ts';
import { EgressProxy } from '../../../../actors/adapters/egress/proxy.ts';
import { Mux, splice } from '../../../../protocol/transport/mux.ts';
import { newInternet, selfSigned } from '../../../support/internet.ts';

const ORIGIN = 'https://localhost:3000';

/** Returns a multiplexed channel whose other end goes to `onChannel`, as between the host and a VM or a relay. */
async function channelTo(onChannel) {
  const server = createServer(
    { noDelay: true },
    (socket) => new Mux(socket, { onChannel: (_, channel) => onChannel(channel) }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const mux = new Mux(connectTcp({ port: server.address().port, host: '127.0.0.1', noDelay: true }), {});
  onTestFinished(() => {
    mux.close();
    server.close();
  });
  return mux.open({});
}

async function sessionTo(onStream = (stream) => stream.respond({}, { endStream: true })) {
  const { dialer, ports, dialled } = newInternet();
  const paths = [];
  const server = createSecureServer(selfSigned()).on('stream', (stream, headers) => {
    paths.push(headers[':path']);
    onStream(stream.on('error', () => stream.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  ports.set('127.0.0.1:3000', server.address().port);
  const proxy = new EgressProxy();
  const dial = async (...where) => {
    const socket = await dialer.dial(...where);
    return channelTo((channel) => splice(channel, socket));
  };
  proxy.route = { network: 'open', dialer: { ...dialer, dial }, isOwnPort: () => false };

  const socket = await channelTo(proxy.accept);
  socket.write(Buffer.concat([Buffer.of(5, 1, 0, 5, 1, 0, 3, 9), Buffer.from('localhost'), Buffer.of(11, 184)]));
  for (const replyBytes of [2, 10]) while (!socket.read(replyBytes)) await once(socket, 'readable');
  const createConnection = () => connectTls({ socket, ALPNProtocols: ['h2'], rejectUnauthorized: false });
  const session = connect(ORIGIN, { createConnection }).on('error', () => session.destroy());
  onTestFinished(() => {
    session.destroy();
    proxy.close();
    return new Promise((done) => server.close(done));
  });

  const request = (headers = {}, options = {}) => {
    const stream = session.request({ origin: ORIGIN, ...headers }, options);
    return stream.on('error', () => stream.destroy());
  };
  const statusOf = (headers) =>
    new Promise((done) => {
      const stream = request(headers).on('response', (response) => done(response[':status']));
      stream.on('close', () => done('reset')).resume();
    });
  return { proxy, socket, paths, dialled, request, statusOf };
}

test('every stream is checked, and a blocked one leaves the others working', async () => {
  const { proxy, paths, dialled, statusOf } = await sessionTo();
  const foreign = { ':path': '/foreign', origin: 'https://news.example' };
  expect([await statusOf(foreign), dialled]).toEqual(['reset', []]);
  const statuses = [await statusOf({ ':path': '/a' }), await statusOf(foreign), await statusOf({ ':path': '/b' })];
  expect(statuses).toEqual([200, 'reset', 200]);
  expect(paths).toEqual(['/a', '/b']);
  expect(proxy.explainFailure(`${ORIGIN}/foreign`)).toMatch(/^blocked by policy: a public page/);
});

test.each([
  { ':authority': 'other.localhost:3000' },
  { ':authority': 'localhost:4000' },
  { ':authority': 'other@localhost:3000' },
  { ':authority': 'localhost:3000', host: 'other.localhost:3000' },
  { ':scheme': 'http' },
])("a request with %o is not sent to the connection's server", async (headers) => {
  const { paths, statusOf } = await sessionTo();
  // Node 24 itself resets a stream whose authority has a user name.
  const refused = expect.toBeOneOf(headers[':authority']?.includes('@') ? [421, 'reset'] : [421]);
  expect([await statusOf({ ':path': '/own' }), await statusOf(headers), paths]).toEqual([200, refused, ['/own']]);
});

test('bodies stream both ways at once, and end with their trailers', async () => {
  const { request } = await sessionTo((stream) => {
    let received;
    stream.on('trailers', (trailers) => (received = trailers)).respond({}, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ echo: received.sum })).pipe(stream);
  });
  const stream = request({ ':method': 'POST' }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ sum: '42' })).write('first');
  await once(stream, 'readable');
  const [[trailers], body] = await Promise.all([once(stream, 'trailers'), text(stream.end(' last'))]);
  expect([body, trailers.echo]).toEqual(['first last', '42']);
});

test.each(['upload', 'download'])('the sender of an unread %s waits, and other streams do not', async (direction) => {
  const chunk = Buffer.alloc(64 * 1024);
  let sent = 0;
  const flood = (stream) =>
    stream.write(chunk, (error) => error || stream.destroyed || ((sent += chunk.length), flood(stream)));
  const handlers = [(stream) => direction === 'download' && flood(stream)];
  const { request, statusOf, paths } = await sessionTo((stream) =>
    (handlers.pop() ?? ((each) => each.respond({}, { endStream: true })))(stream),
  );
  const stream = request({ ':method': 'POST' });
  if (direction === 'upload') flood(stream);
  await expect.poll(() => paths).toHaveLength(1);
  // Each round trip would let more of the flood through.
  for (let trip = 0; trip < 100; trip += 1) expect(await statusOf({})).toBe(200);
  expect(sent).toBeLessThan(2 ** 20);
});

test('what Porthole fetches for a page, such as a source map, can come from an HTTP/2-only server', async () => {
  const { proxy } = await sessionTo((stream) => {
    stream.respond();
    stream.end('map');
  });
  const options = { page: ORIGIN, maxBytes: 100, signal: AbortSignal.timeout(30_000) };
  expect(String(await fetchThrough(proxy, `${ORIGIN}/app.js.map`, options))).toBe('map');
});

test("the server's connection closes with the browser's", async () => {
  let session;
  const { socket, statusOf } = await sessionTo((stream) => {
    ({ session } = stream);
    stream.respond();
  });
  await statusOf({});
  socket.end();
  await expect.poll(() => session.destroyed).toBe(true);
});
