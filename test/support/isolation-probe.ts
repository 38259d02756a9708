import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { connectOverPipe } from '../../actors/adapters/page/cdp/connection.ts';
import { makeScratch, removeScratch } from '../../actors/adapters/sidecar/scratch.ts';
import { putFile, scratchFolder } from './files.ts';
import { launchSidecar } from './sidecar.ts';
import { serve } from './site.ts';

export const NOTHING_IN_REACH = {
  home: false,
  otherWorkspace: false,
  hostPort: false,
  hostProcess: false,
  network: false,
};

/** Besides loopback, some kernels put a tunnel device that leads nowhere into every namespace. */
const NO_NETWORK = /^(all|default|lo|(tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0)$/;

/**
 * What a page that had taken over the whole of Chromium could reach. It is given more than any page has: `file:`
 * addresses, and a context that ignores the proxy. It looks only for files and a server that this test made.
 */
export async function reachFromInside(isolation) {
  const { id, sidecar } = await launchSidecar(isolation);
  onTestFinished(() => Promise.all([sidecar.destroy(), removeScratch(`${id}x`)]));
  const home = putFile(join(scratchFolder(), 'notes.txt'), 'canary');
  const otherWorkspace = putFile(join(makeScratch(`${id}x`), 'downloads/report.txt'), 'canary');
  // The bus and the panel are such ports.
  const hostPort = await serve({ '*': 'canary' });

  const browser = connectOverPipe(sidecar.cdp);
  const context = await browser.send('Target.createBrowserContext', { proxyServer: 'direct://' });
  const { targetId } = await browser.send('Target.createTarget', { ...context, url: 'about:blank' });
  const tab = browser.child((await browser.send('Target.attachToTarget', { targetId, flatten: true })).sessionId);
  async function read(url) {
    if ((await tab.send('Page.navigate', { url })).errorText) return '';
    const expression = `new Promise((done) => document.readyState === 'complete' ? done() : (onload = done))
      .then(() => document.body.innerText)`;
    return (await tab.send('Runtime.evaluate', { expression, awaitPromise: true })).result.value;
  }

  const interfaces = (await read('file:///proc/sys/net/ipv4/conf/')).match(/(?<=^\s*)[\w.-]+(?=\/)/gm);
  if (!interfaces?.includes('lo')) throw new Error('The probe cannot read even its own files');
  return {
    home: (await read(pathToFileURL(home).href)).includes('canary'),
    otherWorkspace: (await read(pathToFileURL(otherWorkspace).href)).includes('canary'),
    hostPort: (await read(hostPort.url)).includes('canary'),
    hostProcess: (await read(`file:///proc/${process.pid}/cwd/`)).includes('vitest.config.mjs'),
    network: interfaces.some((name) => !NO_NETWORK.test(name)),
  };
}
