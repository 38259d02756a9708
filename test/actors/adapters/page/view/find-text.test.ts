import { expect, test } from 'vitest';
import { BREAK, spansOf } from '../../../../../actors/adapters/page/view/in-page/find-text.ts';

test.each([
  ['TOTAL', 'Subtotal, total', ['total', 'total']],
  ['cafe', 'Café, cafe\u0301s', ['Café', 'cafe']],
  ['Über', 'uber', ['uber']],
  ["it's", 'It’s', ['It’s']],
  ['a b', `a \n\u00a0b, a${BREAK}b`, ['a \n\u00a0b']],
  ['hyphen', 'hy\u00adphen', ['hy\u00adphen']],
  ['$1.(', '$1.( $1x(', ['$1.(']],
  ['😀', 'a😀b', ['😀']],
  ['  ', 'a  b', []],
])('%j in %j', (query, text, expected) => {
  expect(spansOf(query, text, 10).map((span) => text.slice(...span))).toEqual(expected);
});

test('matching stops at the limit', () => {
  expect(spansOf('a', 'a'.repeat(100), 3)).toHaveLength(3);
});
