import { expect, test } from 'vitest';
import { RouteTable } from '../../actors/workspace/route-table.ts';
import { regExpOf } from '../../protocol/url-pattern.ts';

const matches = (pattern: string, url: string) => new RegExp(regExpOf(pattern)).test(url);

test.each([
  ['/api/stock', 'http://localhost:3000/api/stock/7?page=2', 'http://localhost:3000/login?next=/api/stock'],
  ['**/api/stock', 'http://localhost:3000/api/stock?page=2', 'http://localhost:3000/api/stocks'],
  ['/api/*', 'http://shop.test/api/orders', 'http://shop.test/api/orders/7'],
  ['**/api/**', 'http://shop.test/api/orders/7?a=b', 'http://shop.test/apis/7'],
  ['**/img/**/*.{png,jpg}', 'http://shop.test/img/a.jpg', 'http://shop.test/img/a.gif'],
  ['*api*', 'http://shop.test/api/orders', 'http://shop.test/orders'],
  ['**/search?q=*', 'http://shop.test/search?q=a/b', 'http://shop.test/search?page=1'],
  ['GetUser', 'http://shop.test/graphql?op=GetUser', 'http://shop.test/graphql?op=GetCart'],
  ['api.shop.test', 'https://api.shop.test/v1', 'https://other.test/?from=api.shop.test'],
  ['https://API.shop.test:443', 'https://api.shop.test/v1', 'https://api.shop.test.other.test/'],
  ['http://localhost:3000', 'http://localhost:3000/', 'http://localhost:30001/'],
  ['https://*.shop.test/**', 'https://api.shop.test/v1/a', 'https://other.test/a.shop.test/'],
  ['/café', 'http://shop.test/caf%C3%A9', 'http://shop.test/cafe'],
  ['/a+(b)', 'http://shop.test/a+(b)', 'http://shop.test/aab'],
])('%s matches %s and not %s', (pattern, matched, other) => {
  expect([matches(pattern, matched), matches(pattern, other)]).toEqual([true, false]);
});

test.each(['*', '**', '**/*', '**/**'])('%s matches everything', (pattern) => {
  for (const url of ['http://shop.test/', 'https://shop.test/a/b?c=d']) expect(matches(pattern, url)).toBe(true);
});

test.each(['**/{a,b', '{a,{b,c}}', '/api/[', '/api/.*', '^/api$', '/a***', '/a b', 'ws://shop.test/', '/a#b'])(
  '%s is refused',
  (pattern) => expect(() => regExpOf(pattern)).toThrow(/^The url .* Give a part of the address/),
);

test('an address that makes a pattern backtrack without end does not match it', () => {
  const [table, url] = [new RouteTable(() => true), `${'**a'.repeat(9)}/b`];
  table.add({ url, regExp: regExpOf(url), abort: true }, undefined);
  expect(table.find('GET', `http://shop.test/${'a'.repeat(5_000)}`)).toBeUndefined();
});
