import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { createHost } from '../../shim/library/index.ts';
import { certificateFor } from '../../actors/adapters/egress/certificate.ts';
import { localDialer } from '../../protocol/transport/dialer.ts';
import { newProject } from './host.ts';

/** From the ranges for documentation. Like every address here, it is never really dialled. */
export const PUBLIC = '203.0.113.7';
export const LAN = '192.168.77.5';

export function selfSigned() {
  const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return { key: pair.privateKey.export({ type: 'pkcs8', format: 'pem' }), cert: certificateFor(pair, 'dev.localhost') };
}

/** A made-up network. Whatever is dialled in it ends at one of the test's own loopback servers, or is refused. */
export function newInternet() {
  const names = new Map();
  const ports = new Map();
  const dialled = [];
  const lookedUp = [];
  const failure = (code) => Object.assign(new Error(code), { code });

  const dialer = {
    async resolve(name) {
      lookedUp.push(name);
      if (!names.has(name)) throw failure('ENOTFOUND');
      return names.get(name);
    },
    async dial(addresses, port, signal) {
      dialled.push(`${addresses[0]}:${port}`);
      const real = addresses.map((address) => ports.get(`${address}:${port}`)).find(Boolean);
      if (!real) throw failure('ECONNREFUSED');
      return localDialer.dial(['127.0.0.1'], real, signal);
    },
  };

  /** A server, echoing on WebSockets, that seems to be at `address:port`. Pages are HTML or handlers, by path. */
  async function serve(place, pages = {}, { secure = false } = {}) {
    const requests = [];
    const handle = (request, response) => {
      if (request.url !== '/favicon.ico') requests.push(`${request.method} ${request.url}`);
      const page = pages[request.url.split('?')[0]] ?? pages['*'] ?? '<title>Served</title>';
      response.setHeader('access-control-allow-origin', '*').setHeader('connection', pages.connection ?? 'keep-alive');
      if (typeof page === 'function') return page(request, response);
      response.setHeader('content-type', 'text/html').end(`<!doctype html>${page}`);
    };
    const server = secure ? createSecureServer(selfSigned(), handle) : createServer(handle);
    const sockets = new WebSocketServer({ server }).on('connection', (socket, request) => {
      requests.push(`SOCKET ${request.url}`);
      socket.on('message', (message) => socket.send(`echo ${message}`)).on('error', () => socket.terminate());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    ports.set(place, server.address().port);
    onTestFinished(() => {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    });
    return { requests, server };
  }

  return { names, ports, dialled, lookedUp, dialer, serve };
}

/** An agent whose sandboxed browser has no way out but `internet`, so its network setting can be `open`. */
export async function agentOn(internet, variables = {}) {
  const project = newProject({ PORTHOLE_NETWORK: 'open', ...variables });
  mkdirSync(join(project.home), { recursive: true });
  const host = await createHost({ home: project.home, env: project.env, dialer: () => internet.dialer });
  onTestFinished(() => host.close());
  return { ...(await project.agent()), project, host };
}

/** Page script that resolves to the echo of a WebSocket, or to `failed`. */
export const echoOver = (url) => `new Promise((done) => {
  const socket = new WebSocket(${JSON.stringify(url)});
  socket.onopen = () => socket.send('hi');
  socket.onmessage = ({ data }) => done(data);
  socket.onerror = () => done('failed');
})`;
