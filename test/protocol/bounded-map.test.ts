import { expect, test } from 'vitest';
import { BoundedMap } from '../../protocol/bounded-map.ts';

test('a full map evicts the entry that was set longest ago', () => {
  const map = new BoundedMap(2).set('a', 1).set('b', 2).set('a', 3).set('c', 4);
  expect(Object.fromEntries(map)).toEqual({ a: 3, c: 4 });
});
