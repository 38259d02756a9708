// What the egress proxy costs. One Chromium loads the same things through it and around it, by turns, from a server on
// loopback. That is the proxy's slowest path, as it checks each request there.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { loadavg } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { connectOverPipe } from '../../actors/adapters/page/cdp/connection.ts';
import { median } from '../support/measure.ts';
import { launchSidecar } from '../support/sidecar.ts';

const RESOURCES = 200;
const MEGABYTE = 2 ** 20;

/** In a process of its own, so that it shares neither an event loop nor memory with the proxy. */
function siteProgram(resources) {
  const { Readable } = process.getBuiltinModule('node:stream');
  const [script, block] = [`/* ${'x'.repeat(10_000)} */`, Buffer.alloc(2 ** 20)];
  const server = process.getBuiltinModule('node:http').createServer((request, response) => {
    const [, kind, number] = request.url.split('/');
    response.setHeader('cache-control', 'no-store');
    if (kind === 'page') {
      const tags = Array.from({ length: resources }, (_, n) => `<script async src=/script/${number}/${n}></script>`);
      response.setHeader('content-type', 'text/html').end(tags.join(''));
    } else if (kind === 'file') {
      Readable.from(Array(Number(number)).fill(block)).pipe(response.setHeader('content-disposition', 'attachment'));
    } else if (Number(number)) setTimeout(() => response.end(script), Number(number));
    else response.end(script);
  });
  server.listen(0, '127.0.0.1', () => process.stdout.write(String(server.address().port)));
}

async function bothRoutes() {
  const site = spawn(process.execPath, ['-e', `(${siteProgram})(${RESOURCES})`]);
  onTestFinished(() => site.kill());
  const origin = `http://127.0.0.1:${(await once(site.stdout, 'data'))[0]}`;
  // Only with `process` isolation is there a way around the proxy.
  const { sidecar } = await launchSidecar('process');
  onTestFinished(() => sidecar.destroy());
  const browser = connectOverPipe(sidecar.cdp);
  const next = (session, event, fits = (_) => true) =>
    new Promise((resolve) => {
      const stop = session.on(event, (params) => fits(params) && resolve((stop(), params)));
    });

  async function route(options) {
    const context = await browser.send('Target.createBrowserContext', options);
    const saving = { behavior: 'allowAndName', downloadPath: sidecar.files.downloadFolder, eventsEnabled: true };
    await browser.send('Browser.setDownloadBehavior', { ...context, ...saving });
    const { targetId } = await browser.send('Target.createTarget', { ...context, url: 'about:blank' });
    const tab = browser.child((await browser.send('Target.attachToTarget', { targetId, flatten: true })).sessionId);
    await tab.send('Page.enable');
    return async (path) => {
      const began = performance.now();
      const done = path.startsWith('/file')
        ? next(browser, 'Browser.downloadProgress', ({ state }) => state === 'completed')
        : next(tab, 'Page.loadEventFired');
      const { errorText } = await tab.send('Page.navigate', { url: origin + path });
      if (errorText && errorText !== 'net::ERR_ABORTED') throw new Error(errorText);
      await done;
      return performance.now() - began;
    };
  }
  return { direct: await route({ proxyServer: 'direct://' }), proxied: await route({}) };
}

test.each([
  [`${RESOURCES} scripts, each answered at once`, '/page/0', 41],
  [`${RESOURCES} scripts, each answered after 10 ms`, '/page/10', 21],
  ['a download of 100 MB', '/file/100', 11],
])('%s', async (name, path, rounds) => {
  const routes = await bothRoutes();
  const times = { direct: [], proxied: [] };
  for (let round = -3; round < rounds; round += 1) {
    for (const route of round % 2 ? ['direct', 'proxied'] : ['proxied', 'direct']) {
      const ms = await routes[route](path);
      if (round >= 0) times[route].push(ms);
    }
  }
  const [direct, proxied] = [median(times.direct), median(times.proxied)];
  const figures = `direct ${direct.toFixed(0)} ms, proxied ${proxied.toFixed(0)} ms, ${(proxied / direct).toFixed(2)} times`;
  process.stdout.write(`${name}: ${figures} (medians of ${rounds}; load ${loadavg()[0].toFixed(1)})\n`);
  expect(times.proxied).toHaveLength(rounds);
});

test("the proxy's memory does not grow with a download", async () => {
  const { proxied } = await bothRoutes();
  const peaks = [];
  for (const megabytes of [100, 1_000]) {
    let peak = 0;
    const sampling = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
    await proxied(`/file/${megabytes}`).finally(() => clearInterval(sampling));
    peaks.push(Math.round(peak / MEGABYTE));
  }
  process.stdout.write(`peak memory: ${peaks[0]} MB for 100 MB, ${peaks[1]} MB for 1,000 MB\n`);
  expect(peaks[1] - peaks[0]).toBeLessThan(50);
});
