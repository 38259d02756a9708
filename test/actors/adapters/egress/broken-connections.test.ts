import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { duplexPair, PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { followReset, resetWhenBroken } from '../../../../actors/adapters/egress/reset.ts';
import { Mux, splice } from '../../../../protocol/transport/mux.ts';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { newProject } from '../../../support/host.ts';
import { agentOn, newInternet, PUBLIC } from '../../../support/internet.ts';
import { ISOLATIONS } from '../../../support/platform.ts';
import { serve } from '../../../support/site.ts';

/** Neither a length nor chunks: the body ends when the connection does. */
const EXPORT =
  'HTTP/1.0 200 OK\r\ncontent-type: text/csv\r\ncontent-disposition: attachment\r\n\r\n' + 'a'.repeat(4_096);

test.each(ISOLATIONS)('in %s isolation, a download whose connection breaks has failed', async (isolation) => {
  const internet = newInternet();
  const { dial } = internet.dialer;
  const dialled = [];
  internet.dialer.dial = async (...where) => dialled[dialled.push(await dial(...where)) - 1];
  const served = [];
  const pages = {
    '/': '<a href="/export">Export</a>',
    '/export': ({ socket }) => served.push(socket) && socket.write(EXPORT),
  };
  await internet.serve('127.0.0.1:80', pages);
  await internet.serve('127.0.0.1:443', pages, { secure: true });
  await internet.serve(`${PUBLIC}:80`, pages);
  const agent = await agentOn(internet, { PORTHOLE_ISOLATION: isolation });

  const states = [];
  const endings = [() => served.at(-1).end(), () => dialled.forEach((socket) => socket.destroy(new Error('broken')))];
  for (const url of ['http://localhost', 'https://localhost', `http://${PUBLIC}`]) {
    for (const end of endings) {
      await agent.goto(url);
      await agent.call('click', { selector: 'a' });
      await expect.poll(() => agent.json('downloads')).toHaveLength(states.length + 1);
      end();
      states.push((await agent.json('downloads', { wait: 20_000 })).at(-1).state);
    }
  }
  expect(states).toEqual(['completed', 'failed', 'completed', 'failed', 'completed', 'failed']);
});

test("a reset crosses a VM's channel", async () => {
  const [hostEnd, vmEnd] = duplexPair();
  const server = new PassThrough();
  new Mux(hostEnd, { onChannel: (_, channel) => resetWhenBroken(server.pipe(channel), server) });
  const listener = createServer((socket) => {
    const channel = new Mux(vmEnd, {}).open('proxy');
    followReset(socket, channel);
    splice(socket, channel);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close());
  const browser = connect(listener.address().port, '127.0.0.1');
  server.write('half');
  await once(browser, 'readable');
  server.destroy();
  await expect(text(browser)).rejects.toMatchObject({ code: 'ECONNRESET' });
});

describe('a server that drops the connection on a POST', () => {
  const agent = sharedSetUp(() => newProject().agent());

  // Chromium cannot tell this from a keep-alive connection that had just closed, so it tries once on a new one.
  test.each([
    ['a form', '<form method="post" action="/order"><button>Buy</button></form>'],
    [
      'a fetch',
      `<button onclick="fetch('/order', { method: 'POST' }).catch(() => (document.title = 'Failed'))">Buy</button>`,
    ],
  ])('gets %s at most twice', async (_, page) => {
    const site = await serve({
      '/': `<link rel="icon" href="data:,">${page}`,
      '/order': ({ socket }) => socket.destroy(),
    });
    await agent.goto(site.url);
    await agent.result('click', { selector: 'button' });
    await expect.poll(() => agent.call('network', { urlPattern: 'order' })).toContain('ERR_');
    expect(site.requests.filter((request) => request === 'POST /order').length).toBeOneOf([1, 2]);
  });
});
