import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveAddress } from '../../protocol/address.ts';

const SEARCH = 'https://search.test/?q=%s';
const opens = (typed) => resolveAddress(typed, SEARCH).href;

test.each([
  ['example.com', 'https://example.com/'],
  ['  example.com/a?b#c\n', 'https://example.com/a?b#c'],
  ['example.com:8443', 'https://example.com:8443/'],
  ['bücher.example', 'https://xn--bcher-kva.example/'],
  ['localhost:3000/app', 'http://localhost:3000/app'],
  ['shop.localhost', 'http://shop.localhost/'],
  ['192.168.1.20:5173', 'http://192.168.1.20:5173/'],
  ['[::1]:8080', 'http://[::1]:8080/'],
  ['web:8080', 'http://web:8080/'],
  ['HTTP://Example.com', 'http://example.com/'],
  ['about:blank', 'about:blank'],
  ['react', 'https://search.test/?q=react'],
  ['3.14', 'https://search.test/?q=3.14'],
  ['error: $& failed', 'https://search.test/?q=error%3A%20%24%26%20failed'],
  ['team@example.com', 'https://search.test/?q=team%40example.com'],
])('%j opens %s', (typed, url) => expect(opens(typed)).toBe(url));

test('an address that cannot be one says what to check', () => {
  expect(() => opens('localhost:99999')).toThrow(/not a valid URL. Check its host and port/);
});

test('any text opens something that opens itself again, or is an invalid argument', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.webUrl(), fc.domain(), fc.ipV4());
  const property = fc.property(text, (typed) => {
    let url;
    try {
      url = opens(typed);
    } catch (error) {
      return void expect(error.code).toBe('INVALID_ARGUMENT');
    }
    expect(opens(url)).toBe(url);
  });
  fc.assert(property, { seed: 1, numRuns: 2_000 });
});
