// What a site sees of the browser should be what it sees of the person's Chrome.
import { describe, expect, test } from 'vitest';
import { ordinaryUserAgent } from '../../../../actors/adapters/sidecar/user-agent.ts';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { newProject } from '../../../support/host.ts';
import { script } from '../../../support/page.ts';
import { ISOLATIONS } from '../../../support/platform.ts';
import { serve } from '../../../support/site.ts';

const PLATFORM_HINT = { darwin: 'macOS', win32: 'Windows' }[process.platform] ?? 'Linux';
const html = (response) => response.setHeader('content-type', 'text/html');

describe.each([...ISOLATIONS.map((isolation) => [isolation, 'false']), [ISOLATIONS[0], 'true']])(
  'in %s isolation, with keepSignedIn %s',
  (isolation, isKept) => {
    const agent = sharedSetUp(async () => {
      const project = newProject({ PORTHOLE_ISOLATION: isolation });
      await project.porthole('config', 'set', 'keepSignedIn', isKept, '--workspace');
      return project.agent();
    });

    test('a third party keeps its cookie, in a frame and in a credentialed fetch', async () => {
      const site = await serve({
        '/': '<script>window.framed = new Promise((done) => (onmessage = ({ data }) => done(data)))</script><iframe src="{{other}}/enter"></iframe>',
        '/enter': (_, response) =>
          response.writeHead(302, { 'set-cookie': 'seat=12; SameSite=None; Secure', location: '/widget' }).end(),
        '/widget': (_, response) => html(response).end('<script>parent.postMessage(document.cookie, "*")</script>'),
        '/api': ({ headers }, response) =>
          response
            .writeHead(200, {
              'access-control-allow-origin': headers.origin,
              'access-control-allow-credentials': 'true',
            })
            .end(headers.cookie),
      });
      await agent.goto(site.url);
      const fetched = `fetch('${site.other}/api', { credentials: 'include' }).then((reply) => reply.text())`;
      expect(await agent.evaluate(`[await framed, await ${fetched}]`)).toEqual(['seat=12', 'seat=12']);
    });

    if (isKept === 'true') return;

    test('pages, workers and their requests have one user agent, which is not headless', async () => {
      const sent = [];
      const worker = script(`const tell = (port) => fetch('/').then(() => port.postMessage(navigator.userAgent));
      onconnect = ({ ports }) => tell(ports[0]);
      onmessage = ({ source }) => tell(source ?? self);`);
      const site = await serve({ '/': 'App', '/worker.js': worker });
      site.server.on('request', ({ headers }) => sent.push(headers['user-agent']));
      await agent.goto(site.url);
      const seen =
        await agent.evaluate(`const heard = (port) => new Promise((done) => (port.onmessage = ({ data }) => done(data)));
      const worker = new Worker('/worker.js');
      await navigator.serviceWorker.register('/worker.js');
      for (const each of [worker, (await navigator.serviceWorker.ready).active]) each.postMessage(0);
      [navigator.userAgent, ...await Promise.all([worker, new SharedWorker('/worker.js').port, navigator.serviceWorker].map(heard))]`);
      expect([...new Set([...seen, ...sent])]).toEqual([
        expect.stringMatching(/^Mozilla\/5\.0 .* Chrome\/\d+\.0\.0\.0 Safari/),
      ]);
      expect(await agent.evaluate('navigator.webdriver')).toBe(true);
    });

    test('pages, frames and workers are online from their first script, and stay so when a pop-up closes', async () => {
      const site = await serve({
        '/': `<script>first = navigator.onLine; heard = (port) => new Promise((done) => (port.onmessage = ({ data }) => done(data)));
          framed = heard(window)</script><iframe src="{{other}}/frame"></iframe>`,
        '/frame': '<script>parent.postMessage(navigator.onLine, "*")</script>',
        '/worker.js': script('onconnect = ({ ports }) => ports[0].postMessage(navigator.onLine)'),
      });
      for (const url of [site.other, site.url]) {
        await agent.goto(url);
        const seen = await agent.evaluate(`[first, await framed, await heard(new SharedWorker('/worker.js').port)]`);
        expect(seen).toEqual([true, true, true]);
      }
      const [{ id }] = await agent.json('list_tabs');
      async function afterPopUp() {
        await agent.evaluate(`void open('/frame')`);
        await expect.poll(() => agent.json('list_tabs')).toHaveLength(2);
        const popUp = (await agent.json('list_tabs')).find((tab) => tab.id !== id);
        await agent.call('close_tab', { id: popUp.id });
        return agent.evaluate('[location.pathname, navigator.onLine]');
      }
      expect(await afterPopUp()).toEqual(['/', true]);
      await agent.call('emulate', { offline: true });
      expect(await afterPopUp()).toEqual(['/', false]);
      await agent.call('emulate', { offline: false });
    });

    test('client hints have the real version, also after a device has been emulated and reset', async () => {
      const site = await serve({
        '/': (_, response) => html(response).setHeader('accept-ch', 'sec-ch-ua-full-version-list').end('App'),
        '/hint': ({ headers }, response) => response.end(headers['sec-ch-ua-full-version-list']),
      });
      const identity = async () => {
        await agent.goto(site.url);
        return agent.evaluate(`({ userAgent: navigator.userAgent, header: await (await fetch('/hint')).text(),
        ...await navigator.userAgentData.getHighEntropyValues(['fullVersionList', 'uaFullVersion', 'bitness']) })`);
      };
      const own = await identity();
      const majors = own.fullVersionList.map(({ brand, version }) => ({ brand, version: version.split('.')[0] }));
      expect(own).toMatchObject({ brands: majors, platform: PLATFORM_HINT, bitness: '64', mobile: false });
      expect(own.userAgent).toContain(` Chrome/${parseInt(own.uaFullVersion)}.`);
      expect(own.header).toContain(`"Chromium";v="${own.uaFullVersion}"`);
      expect(JSON.stringify(own)).not.toContain('Headless');

      await agent.call('emulate', { device: 'Pixel 7' });
      expect((await identity()).userAgent).toContain('Android');
      await agent.call('emulate', { reset: true });
      expect(await identity()).toEqual(own);
    });
  },
);

test("a vendor's browser lists its brand where Chrome 120 does", () => {
  const { userAgentMetadata } = ordinaryUserAgent({ version: '120.0.6099.71', brand: 'Google Chrome' }, 'darwin');
  expect(userAgentMetadata.fullVersionList.map(({ brand }) => brand)).toEqual([
    'Not_A Brand',
    'Chromium',
    'Google Chrome',
  ]);
});
