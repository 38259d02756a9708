// HTTP/2 between a real browser and local https servers.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { newProject } from '../../../support/host.ts';
import { echoOver, selfSigned } from '../../../support/internet.ts';

const agent = sharedSetUp(() => newProject().agent());

const SERVERS = {
  'HTTP/2 only': (handle) => createSecureServer(selfSigned(), handle),
  both: (handle) => createSecureServer({ ...selfSigned(), allowHTTP1: true }, handle),
  'HTTP/1.1 only': (handle) => createServer(selfSigned(), handle),
  'RFC 8441': (handle) => createSecureServer({ ...selfSigned(), settings: { enableConnectProtocol: true } }, handle),
};

async function serveHttps(kind, pages = {}, port = 0) {
  const requests = [];
  const page = (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<title>App</title>');
  const server = SERVERS[kind]((request, response) => {
    if (request.url !== '/favicon.ico') requests.push(`${request.method} ${request.url} ${request.httpVersion}`);
    response.setHeader('access-control-allow-origin', '*');
    (pages[request.url.split('?')[0]] ?? page)(request, response);
  });
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((done) => server.close(done));
  };
  onTestFinished(stop);
  return { url: `https://localhost:${server.address().port}`, port: server.address().port, server, requests, stop };
}

async function open(kind, pages = {}, port = 0) {
  const site = await serveHttps(kind, pages, port);
  await agent.goto(site.url);
  return site;
}

const protocol = () => agent.evaluate('performance.getEntriesByType("navigation")[0].nextHopProtocol');
const digest = async (request, response) => {
  const hash = createHash('sha256');
  for await (const chunk of request) hash.update(chunk);
  response.end(hash.digest('hex'));
};
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

test.each([
  ['HTTP/2 only', 'h2', '2.0'],
  ['both', 'h2', '2.0'],
  ['HTTP/1.1 only', 'http/1.1', '1.1'],
])('a page sees the protocol of a server that speaks %s', async (kind, seen, version) => {
  const { requests } = await open(kind);
  expect([await protocol(), requests]).toEqual([seen, [`GET / ${version}`]]);
});

test('twenty event streams are open at once', async () => {
  await open('both', {
    '/feed': (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: hi\n\n'),
  });
  const heard = await agent.evaluate(`Promise.all(Array.from({ length: 20 }, (_, n) =>
    new Promise((done) => (new EventSource('/feed?' + n).onmessage = ({ data }) => done(data)))))`);
  expect(heard).toEqual(Array(20).fill('hi'));
});

test('hot reload works on a server that speaks both versions', async () => {
  const { server, port } = await open('both');
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (message) => socket.send(`echo ${message}`)).on('error', () => socket.terminate()),
  );
  expect(await agent.evaluate(echoOver(`wss://localhost:${port}`))).toBe('echo hi');
});

test('a WebSocket goes over HTTP/2 if the server offers that', async () => {
  const { server, port } = await open('RFC 8441');
  const textFrame = Buffer.from('\x81\x05hello', 'latin1');
  server.on('connect', (_, response) => response.writeHead(200).write(textFrame));
  expect(await agent.evaluate(echoOver(`wss://localhost:${port}`))).toBe('hello');
});

test('the first POSTs to an HTTP/1.1 server arrive once each, even with no referrer', async () => {
  await open('both');
  const api = await serveHttps('HTTP/1.1 only', { '/digest': digest });
  const answers = await agent.evaluate(`Promise.all([...'abcdefgh'].map((letter) =>
    fetch('${api.url}/digest', { method: 'POST', body: letter.repeat(1e6) }).then((reply) => reply.text())))`);
  expect(answers).toEqual([...'abcdefgh'].map((letter) => sha256(letter.repeat(1e6))));
  expect(api.requests).toHaveLength(8);

  const other = await serveHttps('HTTP/1.1 only');
  await agent.evaluate(`fetch('https://127.0.0.1:${other.port}', { mode: 'no-cors', referrer: '' }).then(() => 0)`);
  expect(other.requests).toEqual(['GET / 1.1']);
});

test('a large upload and a streamed one arrive whole', async () => {
  await open('both', { '/digest': digest });
  const answers =
    await agent.evaluate(`Promise.all(['x'.repeat(8e6), new Blob(['y'.repeat(2e6)]).stream()].map((body) =>
    fetch('/digest', { method: 'POST', body, duplex: 'half' }).then((reply) => reply.text())))`);
  expect(answers).toEqual([sha256('x'.repeat(8e6)), sha256('y'.repeat(2e6))]);
});

test('an answer that comes before the upload has ended is delivered', async () => {
  await open('both', { '/small': (_, response) => response.writeHead(413).end('Too large') });
  const sent = `fetch('/small', { method: 'POST', body: 'x'.repeat(2e6) }).then((reply) => reply.text())`;
  const answers = await agent.evaluate(`Promise.all(Array.from({ length: 10 }, () => ${sent}))`);
  expect(answers).toEqual(Array(10).fill('Too large'));
});

test('early hints, several cookies and responses without a body pass through', async () => {
  await open('both', {
    '/set': (_, response) => {
      response.writeEarlyHints({ link: '</a.css>; rel=preload; as=style' });
      response.writeHead(204, { 'set-cookie': ['a=1; Max-Age=9', 'b=2; Max-Age=9'] }).end();
    },
    '/get': (request, response) => response.end(request.headers.cookie),
  });
  const seen = await agent.evaluate(`(async () => [
    (await fetch('/set')).status, (await fetch('/get', { method: 'HEAD' })).status, await (await fetch('/get')).text()])()`);
  expect(seen).toEqual([204, 200, 'a=1; b=2']);
});

test('a request that the page aborts is cancelled at the server', async () => {
  const codes = [];
  await open('both', {
    '/slow': ({ stream }, response) => {
      stream.on('close', () => codes.push(stream.rstCode));
      response.write('start');
    },
  });
  await agent.evaluate(`{ const stop = new AbortController(); fetch('/slow', stop).then(() => stop.abort()) }`);
  await expect.poll(() => codes).toEqual([constants.NGHTTP2_CANCEL]);
});

test.each(['stream', 'server'])('a response is an error if its %s breaks off', async (part) => {
  let stream;
  const site = await open('both', {
    '/half': (request, response) => (stream = request.stream) && response.write('half'),
  });
  await agent.evaluate(`fetch('/half').then((reply) => void (window.body = reply.text().catch(() => 'failed')))`);
  if (part === 'stream') stream.destroy(new Error('broken'));
  else await site.stop();
  expect(await agent.evaluate('body')).toBe('failed');
});

test('a complete response is delivered even if the server then closes its connection', async () => {
  await open('both', {
    '/last': ({ stream }, response) => {
      stream.session.close();
      response.end('z'.repeat(4e6));
    },
  });
  const lengthOf = `(await (await fetch('/last')).text()).length`;
  expect(await agent.evaluate(`[${lengthOf}, ${lengthOf}]`)).toEqual([4e6, 4e6]);
});

test('a server that restarts is reached again, whichever version it then speaks', async () => {
  let site = await open('both');
  await site.stop();
  await expect(agent.goto(site.url)).rejects.toThrow('connection refused');
  const seen = [];
  for (const kind of ['both', 'HTTP/1.1 only', 'HTTP/2 only', 'HTTP/2 only']) {
    site = await open(kind, {}, site.port);
    seen.push([await protocol(), site.requests.length]);
    await site.stop();
  }
  expect(seen).toEqual(['h2', 'http/1.1', 'h2', 'h2'].map((version) => [version, 1]));
});
