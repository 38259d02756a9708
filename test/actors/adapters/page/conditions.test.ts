import { expect, onTestFinished, test, vi } from 'vitest';
import { parseCall } from '../../../../protocol/tools/catalog.ts';
import { useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const POSITION = `new Promise((resolve) => navigator.geolocation.getCurrentPosition(
  ({ coords }) => resolve([coords.latitude, coords.longitude]), ({ code }) => resolve(code)))`;
const [DENIED, UNAVAILABLE] = [1, 2];
const PARIS = { latitude: 48.85, longitude: 2.35 };

test('media features hold together, until a reset', async () => {
  const tab = await browser.open('<p>Page');
  const queries = ['(prefers-reduced-motion)', '(forced-colors)', 'print', '(prefers-color-scheme: dark)'];
  const matching = () => tab.evaluate(`${JSON.stringify(queries)}.filter((query) => matchMedia(query).matches)`);
  await tab.run('emulate', { reducedMotion: true, colorScheme: 'dark' });
  expect(await tab.run('emulate', { forcedColors: true, media: 'print' })).toContain(
    'colorScheme dark, reducedMotion, forcedColors, media print',
  );
  expect(await matching()).toEqual(queries);
  await tab.run('emulate', { reset: true });
  expect(await matching()).toEqual([]);
});

test('a location is granted to each site that the tab goes to, until a reset', async () => {
  const [tab, other] = [await browser.open('<p>One'), await browser.open('<p>Two')];
  await tab.run('emulate', { geolocation: PARIS });
  expect(await tab.evaluate(POSITION)).toEqual([48.85, 2.35]);
  expect(await other.evaluate(POSITION)).toBe(DENIED);
  await tab.run('navigate', { url: other.site.url });
  expect(await tab.evaluate(POSITION)).toEqual([48.85, 2.35]);
  await tab.run('emulate', { reset: true });
  expect(await tab.evaluate(POSITION)).toBe(DENIED);
});

test("another tab of a site that was granted the location never gets the machine's own", async () => {
  const tab = await browser.open('<p>One');
  await tab.run('emulate', { geolocation: PARIS });
  const twin = await browser.open();
  await twin.run('navigate', { url: tab.site.url });
  expect(await twin.evaluate(POSITION)).toBe(UNAVAILABLE);
});

test('a list of permissions replaces the one before', async () => {
  const tab = await browser.open('<p>Page');
  await tab.run('emulate', { permissions: ['notifications'] });
  expect(await tab.evaluate('Notification.requestPermission()')).toBe('granted');
  await tab.run('emulate', { permissions: [] });
  expect(await tab.evaluate('(await navigator.permissions.query({ name: "notifications" })).state')).toBe('prompt');
});

test('a slow network delays every request by its latency', async () => {
  const tab = await browser.open({ '/': '<p>Page', '/data': 'data' });
  expect(await tab.run('emulate', { network: 'slow', cpu: 2 })).toContain(
    'cpu 2 times slower, network slow (1.4 Mbit/s, 563 ms)',
  );
  const script = 'const began = performance.now(); await fetch("/data"); performance.now() - began';
  expect(await tab.evaluate(script)).toBeGreaterThan(500);
  expect(await tab.run('emulate', { network: 'full', cpu: 1 })).toMatch(/viewport \d+x\d+, online/);
});

test("Playwright's words and a pair of coordinates are understood, and the camera is not on offer", () => {
  expect(
    parseCall('emulate', { reducedMotion: 'reduce', forcedColors: 'none', geolocation: '48.85, 2.35' }).args,
  ).toEqual({
    reducedMotion: true,
    forcedColors: false,
    geolocation: PARIS,
  });
  expect(() => parseCall('emulate', { permissions: 'camera' })).toThrow(/must be one of geolocation, notifications/);
});

test.each([
  ['a newer Chromium lacks the deprecated command', /Network\.emulateNetworkConditions"/, true],
  [
    'an older one lacks its successors',
    /Network\.(emulateNetworkConditionsByRule|overrideNetworkState)"/,
    expect.any(Boolean),
  ],
])('going offline and back works where %s', async (_, missing, isOnline) => {
  const tab = await browser.open('App');
  const { cdp } = browser.sidecar;
  const write = cdp.write.bind(cdp);
  const spy = vi.spyOn(cdp, 'write').mockImplementation((message) => write(message.replace(missing, 'Network.gone"')));
  onTestFinished(() => spy.mockRestore());
  const connection = () => tab.evaluate(`[navigator.onLine, await fetch('/').then(() => true, () => false)]`);
  await tab.run('emulate', { offline: true });
  expect(await connection()).toEqual([false, false]);
  await tab.run('emulate', { reset: true });
  expect(await connection()).toEqual([isOnline, true]);
});
