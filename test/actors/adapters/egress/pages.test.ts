// What pages in a real browser can and cannot reach, on a made-up network.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { newProject } from '../../../support/host.ts';
import { agentOn, echoOver, LAN, newInternet, PUBLIC } from '../../../support/internet.ts';
import { serve } from '../../../support/site.ts';

const redirect = (request, response) =>
  response.writeHead(307, { location: new URL(request.url, 'http://x').searchParams.get('to') }).end();

/** Page script that sends each kind of request to `target`, and resolves when all have ended. */
const everyKindTo = (target) => `(async () => {
  const at = (kind) => ${JSON.stringify(target)} + '/' + kind;
  const bounced = (kind) => '/redirect?to=' + at(kind);
  const load = (tag, attributes) => new Promise((done) =>
    document.body.append(Object.assign(document.createElement(tag), { onload: done, onerror: done }, attributes)));
  const post = async (kind) => {
    const frame = Object.assign(document.createElement('iframe'), { name: kind + document.all.length });
    await new Promise((done) => document.body.append(Object.assign(frame, { onload: done })));
    const form = Object.assign(document.createElement('form'), { method: 'post', action: at(kind), target: frame.name });
    await new Promise((done) => {
      frame.onload = done;
      document.body.appendChild(form).submit();
    });
  };
  const work = 'fetch(' + JSON.stringify(at('worker')) + ', { mode: "no-cors" }).finally(() => postMessage(0))';
  await Promise.allSettled([
    fetch(at('fetch')),
    fetch(at('blind'), { mode: 'no-cors' }),
    fetch(at('post'), { mode: 'no-cors', method: 'POST', body: 'GET /smuggled HTTP/1.1\\r\\n\\r\\n' }),
    fetch(bounced('redirect'), { mode: 'no-cors' }),
    load('img', { src: at('image') }),
    load('script', { src: at('script') }),
    load('iframe', { src: at('frame') }),
    post('form'),
    new Promise((done) => (new Worker(URL.createObjectURL(new Blob([work]))).onmessage = done)),
    ${echoOver(`${target.replace('http', 'ws')}/socket`)},
  ]);
})()`;

const sendEveryKind = (agent, target) => agent.call('evaluate', { expression: everyKindTo(target), timeout: 50_000 });

const EVERY_KIND = [
  ...['blind', 'fetch', 'frame', 'image', 'redirect', 'script', 'worker'].map((kind) => `GET /${kind}`),
  ...['POST /form', 'POST /post', 'SOCKET /socket'],
];
const PAGES = {
  '/': '<body>',
  '/quiet': '<meta name="referrer" content="no-referrer"><body>',
  '/redirect': redirect,
};
const sorted = ({ requests }) => [...new Set(requests)].sort();

test('a public page reaches no local server by any kind of request, even one that the agent has opened', async () => {
  const internet = newInternet();
  internet.names.set('news.example', [PUBLIC]);
  await internet.serve(`${PUBLIC}:80`, PAGES);
  const targets = {
    'http://localhost:3000': await internet.serve('127.0.0.1:3000'),
    'https://127.0.0.1:3443': await internet.serve('127.0.0.1:3443', {}, { secure: true }),
    [`http://${LAN}:3000`]: await internet.serve(`${LAN}:3000`),
  };
  const agent = await agentOn(internet);
  for (const target of Object.keys(targets)) await agent.goto(target);

  for (const page of ['/', '/quiet']) {
    await agent.goto(`http://news.example${page}`);
    for (const target of Object.keys(targets)) await sendEveryKind(agent, target);
  }
  expect(Object.values(targets).map(sorted)).toEqual([['GET /'], ['GET /'], ['GET /']]);
  const log = await agent.call('network', { urlPattern: 'fetch' });
  expect(log.match(/blocked by policy: a public page may not reach/g)).toHaveLength(6);
});

test.each(['localhost', LAN])('a page on %s reaches its API on another port by every kind of request', async (host) => {
  const internet = newInternet();
  const address = host === 'localhost' ? '127.0.0.1' : host;
  await internet.serve(`${address}:3000`, PAGES);
  const api = await internet.serve(`${address}:4000`);
  const agent = await agentOn(internet);
  await agent.goto(`http://${host}:3000`);
  await sendEveryKind(agent, `http://${address}:4000`);
  expect(sorted(api)).toEqual(EVERY_KIND);

  // With no referrer, only CDP shows who made a request, and it does not for a form aimed at a frame.
  api.requests.length = 0;
  await agent.goto(`http://${host}:3000/quiet`);
  await sendEveryKind(agent, `http://${address}:4000`);
  expect(sorted(api)).toEqual(EVERY_KIND.filter((kind) => kind !== 'POST /form'));
});

test('a public frame in a local page gains nothing from its parent', async () => {
  const internet = newInternet();
  internet.names.set('ads.example', [PUBLIC]);
  const attempt = `<meta name="referrer" content="no-referrer"><body>
    <script>${everyKindTo('http://localhost:4000')}.then(() => parent.postMessage('done', '*'))</script>`;
  await internet.serve(`${PUBLIC}:80`, { ...PAGES, '/ad': attempt });
  await internet.serve('127.0.0.1:3000', {
    '/': `<script>onmessage = () => document.body.append('Ad done')</script><iframe src="http://ads.example/ad"></iframe>`,
  });
  const api = await internet.serve('127.0.0.1:4000');
  const agent = await agentOn(internet);
  await agent.goto('http://localhost:3000');
  await agent.call('wait_for', { text: 'Ad done', timeout: 40_000 });
  expect(api.requests).toEqual([]);
  expect(internet.dialled).not.toContain('127.0.0.1:4000');
});

test('a public page may send its tab to loopback with a GET, but not with a POST, nor to a private address', async () => {
  const internet = newInternet();
  internet.names.set('login.example', [PUBLIC]);
  await internet.serve(`${PUBLIC}:80`, {
    ...PAGES,
    '/': `<a href="http://localhost:3000/callback?code=1">Allow</a>
      <form method="post" action="http://localhost:3000/posted"><button>Post</button></form>`,
  });
  const app = await internet.serve('127.0.0.1:3000');
  const router = await internet.serve(`${LAN}:80`);
  const agent = await agentOn(internet);
  for (const selector of ['button', 'a']) {
    await agent.goto('http://login.example');
    await agent.result('click', { selector });
  }
  await expect.poll(() => app.requests).toEqual(['GET /callback?code=1']);
  await expect(agent.goto(`http://login.example/redirect?to=http://${LAN}/reboot`)).rejects.toThrow(
    /^BLOCKED_BY_POLICY/,
  );
  expect(router.requests).toEqual([]);
});

test('a name that the agent opened cannot be rebound to a local address', async () => {
  const internet = newInternet();
  internet.names.set('rebind.example', [PUBLIC]);
  const outside = await internet.serve(`${PUBLIC}:3000`, { connection: 'close' });
  const inside = await internet.serve('127.0.0.1:3000');
  const agent = await agentOn(internet);
  await agent.goto('http://rebind.example:3000');
  internet.names.set('rebind.example', ['127.0.0.1']);
  outside.server.close().closeAllConnections();
  await expect
    .poll(async () => {
      await agent.evaluate('fetch("/secret").catch(String)');
      return agent.call('network');
    })
    .toContain('DNS rebinding');
  expect(inside.requests).toEqual([]);
});

test('self-signed https and hot reload work on a dev server, and a bad certificate is still an error elsewhere', async () => {
  const internet = newInternet();
  internet.names.set('bank.example', [PUBLIC]).set('spoofed.example', [LAN]);
  const servers = {};
  for (const address of ['127.0.0.1', LAN, PUBLIC])
    servers[address] = await internet.serve(`${address}:443`, {}, { secure: true });
  const agent = await agentOn(internet);

  await expect(agent.goto('https://bank.example')).rejects.toThrow(/ERR_CERT_/);
  await expect(agent.goto('https://spoofed.example')).rejects.toThrow(/its certificate is not valid/);
  expect([...servers[PUBLIC].requests, ...servers[LAN].requests]).toEqual([]);
  for (const host of ['localhost', LAN]) {
    await agent.goto(`https://${host}`);
    expect(await agent.evaluate(`Promise.all([isSecureContext, ${echoOver(`wss://${host}`)}])`)).toEqual([
      true,
      'echo hi',
    ]);
  }
});

test("a workspace's deny list holds at once, and only for that workspace", async () => {
  const internet = newInternet();
  internet.names.set('cdn.tracker.example', [PUBLIC]);
  await internet.serve(`${PUBLIC}:80`);
  const { project, goto } = await agentOn(internet);
  await project.porthole('config', 'set', 'denyHosts', '*.tracker.example', '--workspace', 'other');
  await goto('http://cdn.tracker.example');
  await project.porthole('config', 'set', 'denyHosts', '*.tracker.example', '--workspace');
  await expect(goto('http://www.tracker.example')).rejects.toThrow(
    /^BLOCKED_BY_POLICY: .*denyHosts has "\*.tracker.example"/,
  );
});

// Process isolation has the machine's network, so only Chromium's flags prevent this. On a machine with only a loopback,
// WebRTC never says that it has finished gathering.
test('WebRTC sends no packet around the proxy', async () => {
  const stun = createSocket('udp4');
  const packets = [];
  await once(stun.on('message', (packet) => packets.push(packet)).bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => stun.close());
  const site = await serve({ '/': 'Call' });
  const agent = await newProject({ PORTHOLE_ISOLATION: 'process' }).agent();
  await agent.goto(site.url);
  const candidates = await agent.evaluate(`new Promise(async (done) => {
    const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${stun.address().port}' }] });
    const found = [];
    peer.onicecandidate = ({ candidate }) => (candidate ? found.push(candidate.candidate) : done(found));
    peer.createDataChannel('x');
    await peer.setLocalDescription();
    setTimeout(() => done(found), 5000);
  })`);
  expect([candidates, packets]).toEqual([[], []]);
});
