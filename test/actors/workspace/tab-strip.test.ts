import { expect, test } from 'vitest';
import { TabStrip } from '../../../actors/workspace/tab-strip.ts';

test('a moved tab keeps its place as others open and close', () => {
  let open = ['a', 'b', 'c'];
  const strip = new TabStrip(() => open.map((id) => ({ id })));
  strip.move('c', 0);
  open = ['b', 'c', 'd'];
  expect(strip.order).toEqual(['c', 'b', 'd']);
  strip.move('c', 99);
  strip.move('gone', 0);
  expect(strip.order).toEqual(['b', 'd', 'c']);
});

test('the last 25 closed web pages come back, latest first', () => {
  const strip = new TabStrip(() => []);
  for (let index = 0; index < 30; index += 1) strip.noteClosed({ url: 'https://a.example/', user: undefined, index });
  for (const url of ['about:blank', 'data:text/html,x']) strip.noteClosed({ url, user: undefined, index: 99 });
  const taken = Array.from({ length: 26 }, () => strip.takeLastClosed()?.index);
  expect([taken[0], taken[24], taken[25]]).toEqual([29, 5, undefined]);
});
