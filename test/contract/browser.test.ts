// One suite for the simulator's sidecar and page driver, and for the real ones, so that the fakes cannot drift.
import { Deadline } from '../../protocol/deadline.ts';
import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cdpDriver } from '../../actors/adapters/page/browser/cdp-driver.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { FakeMachine } from '../../sim/fakes/machine.ts';
import { sidecars } from '../support/sidecar.ts';

const ENDLESS = { tool: 'evaluate', args: { expression: 'new Promise(() => {})', timeout: 50_000 } };
const context = (signal = new AbortController().signal) => ({ deadline: new Deadline(systemClock, signal), files: {} });

const real = (asked) => () => ({
  asked,
  sidecars,
  driver: cdpDriver,
  openDialog: (page) => void page.run({ tool: 'evaluate', args: { expression: 'alert(1)' } }, context()).catch(String),
});

function fake() {
  const machine = new FakeMachine(systemClock, undefined, (request) => (request === ENDLESS ? 50_000 : 1));
  return { asked: 'auto', sidecars: machine, driver: machine, openDialog: (page) => page.openDialog() };
}

describe.each([
  ['a real browser in the default isolation', real('auto')],
  ['a real browser as a plain process', real('process')],
  ["the simulator's browser", fake],
])('%s', (_, choose) => {
  async function start() {
    const { asked, sidecars, driver, openDialog } = choose();
    const sidecar = await sidecars.launch({
      id: randomBytes(4).toString('hex'),
      isolation: await sidecars.resolve(asked, true),
      onConnection: (socket) => socket.destroy(),
      signal: new AbortController().signal,
    });
    const [events, tabs] = [[], []];
    const pages = await driver.connect(sidecar, {
      nextRef: () => 1,
      nextTabId: () => `t${tabs.length + 1}`,
      tabOpened: (page) => events.push(`${tabs[tabs.push(page) - 1].id} opened`),
      tabChanged: (page, change) => events.push(`${page.id} ${change}`),
      downloadChanged() {},
      explainFailure: () => 'the proxy refuses everything',
      maskSecrets: (text) => text,
    });
    onTestFinished(() => (pages.disconnect(), sidecar.destroy()));
    return { sidecar, pages, events, tabs, openDialog };
  }

  test('starts with one blank tab, and reports each change before its cause settles', async () => {
    const { pages, events, tabs, openDialog } = await start();
    expect(events).toEqual(['t1 opened']);
    expect(await tabs[0].describe()).toMatchObject({ url: 'about:blank' });

    const page = await pages.openTab();
    expect(events.at(-1)).toBe('t2 opened');
    const dismiss = () => page.run({ tool: 'dialog', args: { accept: false } }, context());
    await expect(dismiss()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });

    openDialog(page);
    await expect.poll(() => events.at(-1)).toBe('t2 dialog.opened');
    expect(page.dialog).toContain('an alert dialog');
    await dismiss();
    expect([events.at(-1), page.dialog]).toEqual(['t2 dialog.closed', undefined]);

    await page.close();
    expect(events.at(-1)).toBe('t2 closed');
  });

  test("ends a call with its signal's reason, or when its tab closes", async () => {
    const { pages } = await start();
    const page = await pages.openTab();
    const [cancellation, reason] = [new AbortController(), new Error('Enough')];
    const cancelled = page.run(ENDLESS, context(cancellation.signal));
    cancellation.abort(reason);
    await expect(cancelled).rejects.toBe(reason);

    const orphaned = page.run(ENDLESS, context()).catch((error) => error.code);
    await page.close();
    expect(await orphaned).toBe('TAB_NOT_FOUND');
  });

  test('answers nothing while suspended, catches up when resumed, and can be destroyed frozen', async () => {
    const { sidecar, pages, tabs } = await start();
    const order = [];
    await sidecar.suspend();
    const pinged = pages.ping().then(() => order.push('answered'));
    // Another browser's whole start is far longer than an answer takes.
    await start();
    order.push('resumed');
    await sidecar.resume();
    await Promise.all([pinged, pages.catchUp()]);
    expect(order).toEqual(['resumed', 'answered']);

    const running = tabs[0].run(ENDLESS, context()).catch(() => 'failed');
    await sidecar.suspend();
    await Promise.all([sidecar.destroy(), sidecar.destroy()]);
    expect(await sidecar.exited).toEqual(expect.any(String));
    expect(await running).toBe('failed');
    await expect(pages.ping()).rejects.toThrow();
    await expect(pages.catchUp()).resolves.toBeUndefined();
  });
});
