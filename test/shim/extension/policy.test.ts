import { expect, test } from 'vitest';
import { forHost, refusalOf } from '../../../shim/extension/policy.ts';

test.each([
  ['Network.getCookies'],
  ['Network.getAllCookies'],
  ['Network.loadNetworkResource'],
  ['Page.getCookies'],
  ['Storage.getCookies'],
  ['DOMStorage.getDOMStorageItems'],
  ['IndexedDB.requestData'],
  ['CacheStorage.requestEntries'],
  ['Fetch.enable'],
  ['Target.getTargets'],
  ['Target.attachToTarget'],
  ['Target.createTarget'],
  ['Browser.close'],
  ['Page.navigate', { url: 'file:///home/ada/notes.txt' }],
  ['Page.navigate', { url: 'chrome://settings/passwords' }],
  ['Page.navigate', { url: 'javascript:1' }],
  ['Input.dispatchKeyEvent', { commands: ['paste'] }],
])('refuses %s %j', (method, params) => {
  expect(refusalOf(method, params)).toMatch(/^The extension/);
});

test('takes sign-ins out of network events, and passes on no event of storage', () => {
  const headers = {
    Cookie: 'secret',
    'set-cookie': 'secret',
    Authorization: 'secret',
    'Proxy-Authorization': 'secret',
  };
  const event = {
    headers: { ...headers, Accept: '*/*' },
    headersText: 'secret',
    associatedCookies: [{ value: 'secret' }],
    redirectResponse: { status: 302, headers, requestHeadersText: 'secret' },
  };
  expect(forHost('Network.requestWillBeSent', event)).toEqual({
    headers: { Accept: '*/*' },
    redirectResponse: { status: 302, headers: {} },
  });
  expect(forHost('DOMStorage.domStorageItemAdded', {})).toBeUndefined();
  expect(forHost('Target.targetCreated', {})).toBeUndefined();
});
