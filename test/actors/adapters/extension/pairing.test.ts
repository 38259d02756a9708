import { createHmac, randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { listen } from '../../../../actors/adapters/extension/listener.ts';
import { BRIDGE_PROTOCOL, CLOSED, statementOf } from '../../../../protocol/extension.ts';
import { pair } from '../../../../shim/extension/pairing.ts';
import { newProject } from '../../../support/host.ts';
import { freePort } from '../../../support/ports.ts';

const KEY = randomBytes(32).toString('hex');
const ORIGIN = `chrome-extension://${'a'.repeat(32)}`;

vi.stubGlobal('chrome', { runtime: { getManifest: () => ({ version: '1' }) } });

async function listener(more = {}) {
  const [port, paired] = [await freePort(), []];
  const server = await listen({
    port,
    path: '/extension',
    key: () => KEY,
    isTaken: () => paired.length > 0,
    onPaired: (socket) => paired.push(socket),
    onRefused: () => undefined,
    ...more,
  });
  onTestFinished(() => server.close());
  return { port, paired };
}

function dial(port, { origin = ORIGIN, path = '/extension' } = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { origin });
  const messages = on(socket, 'message', { close: ['close'] });
  const closed = new Promise((resolve) => socket.on('close', resolve));
  onTestFinished(() => socket.terminate());
  return { socket, closed, next: async () => (await messages.next()).value?.[0].toString() };
}

/** The real extension's half. */
function extension(port, key) {
  const { socket, next, closed } = dial(port);
  const sent = vi.spyOn(socket, 'send');
  return { socket, sent, closed, outcome: pair(socket, key, next) };
}

test('both sides prove the key without sending it, and nobody displaces the pair', async () => {
  const { port, paired } = await listener();
  const first = extension(port, KEY);
  expect(await first.outcome).toBe('connected');
  expect(JSON.stringify(first.sent.mock.calls)).not.toContain(KEY);

  expect(await extension(port, 'f'.repeat(64)).closed).toBe(CLOSED.wrongKey);
  expect(await extension(port, KEY).closed).toBe(CLOSED.busy);
  expect([paired.length, first.socket.readyState]).toEqual([1, WebSocket.OPEN]);
});

test('a proof is good for one nonce only', async () => {
  const { port, paired } = await listener({ isTaken: () => false });
  const first = extension(port, KEY);
  await first.outcome;
  const again = dial(port);
  await again.next();
  again.socket.send(first.sent.mock.calls[0][0]);
  expect([await again.closed, paired.length]).toEqual([CLOSED.wrongKey, 1]);
});

test.each([
  ['is silent', undefined, CLOSED.silent],
  ['speaks before pairing', '{"type":"question.answer","question":"q","answer":"always"}', CLOSED.malformed],
])('a socket that %s is closed', async (_, said, code) => {
  const { port, paired } = await listener(said ? {} : { withinMs: 20 });
  const { socket, next, closed } = dial(port);
  await next();
  if (said) socket.send(said);
  expect([await closed, paired]).toEqual([code, []]);
});

test.each([
  [{ origin: 'https://example.test' }, 403],
  [{ origin: 'http://127.0.0.1' }, 403],
  [{ origin: 'null' }, 403],
  [{ origin: '' }, 403],
  [{ path: '/other' }, 404],
])('%j is refused before any message', async (how, status) => {
  const { next } = dial((await listener()).port, how);
  await expect(next()).rejects.toThrow(String(status));
});

test.each([
  ['has another key', (pairing) => createHmac('sha256', 'other').update(statementOf('host', pairing)).digest('hex')],
  ["sends the extension's own proof back", (_, theirs) => theirs],
])('the extension refuses a listener that %s', async (_, macFor) => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const [{ port }, hostNonce] = [server.address(), 'a'.repeat(64)];
  server.on('connection', (socket) => {
    socket.send(JSON.stringify({ type: 'challenge', protocol: BRIDGE_PROTOCOL, nonce: hostNonce }));
    socket.on('message', (data) => {
      const { nonce, mac } = JSON.parse(data);
      socket.send(JSON.stringify({ type: 'proof', mac: macFor({ port, hostNonce, extensionNonce: nonce }, mac) }));
    });
  });
  expect(await extension(port, KEY).outcome).toBe('impostor');
});

test('a taken port, a missing extension and a missing model each get their own advice', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const { port } = squatter.address();
  const agent = await newProject({ PORTHOLE_BRIDGE_PORT: String(port) }).agent(['--browser', 'mine']);

  expect(await agent.json('connection')).toMatchObject({
    ok: false,
    extension: { problem: expect.stringMatching(`Port ${port} is taken.*bridgePort`) },
    model: { problem: expect.stringMatching(/^MODEL_NOT_CONFIGURED.*PORTHOLE_MODEL_URL/) },
  });
  await new Promise((closed) => squatter.close(closed));
  expect((await agent.json('connection')).extension.problem).toMatch(/No extension is connected.*setup extension/);
});
