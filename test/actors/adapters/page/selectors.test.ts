import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bestMatches } from '../../../../actors/adapters/page/selectors/match.ts';
import { parseSelector } from '../../../../actors/adapters/page/selectors/parse.ts';
import { quote } from '../../../../protocol/quote.ts';

const matching = (selector, ...names) => {
  const candidates = names.map((name, id) => ({ id, role: 'button', names: [name], states: [], reach: 'usable' }));
  return bestMatches(candidates, parseSelector(selector)[0].query).map(({ id }) => names[id]);
};

test('any name survives being quoted, on either side of >>>', () => {
  const awkward = fc.string({
    unit: fc.constantFrom('"', "'", '\\', '>>>', ' ', '\n', '@e1', 'a', '\u202e', '“', '😀'),
  });
  fc.assert(
    fc.property(awkward, awkward, (outer, inner) => {
      const parts = parseSelector(`row ${quote(outer)} >>> + button ${quote(inner)} value=${quote(outer)} focused`);
      expect(parts.map(({ query, ref }) => ref ?? query.name)).toEqual([outer, inner]);
    }),
  );
});

test.each(['a[title="x >>> y"]', 'ul > li', 'my-card button', 'li', 'input[type=text]', 'svg text'])(
  '%s is CSS alone',
  (css) => expect(parseSelector(css)).toEqual([{ written: css, css }]),
);

test.each([
  ['button "Save"', ['Save as', 'save', 'Save'], ['Save']],
  ['button "save"', ['Save as', 'SAVE'], ['SAVE']],
  ['button "Save"', ['Saved items', 'Save as'], ['Save as']],
  ['button "subscribe"', ['Unsubscribe'], []],
  ['button "Order 1"', ['Order 18'], []],
  ['button "Paid"', ['7 | Paid late', '8 | Paid'], ['8 | Paid']],
  ['button "保存"', ['下書きを保存する'], ['下書きを保存する']],
  ['button "A long na…"', ['A long name', 'Not A long name'], ['A long name']],
  ["text=Don't go", ['Don’t go'], ['Don’t go']],
  ['text="Save"', ['Save as'], []],
  ['role=button[name="Save" s]', ['Save as'], []],
  ['role=button[name=Save as]', ['Save as', 'Save a'], ['Save as']],
  ['role=button[name="Save"][disabled]', ['Save'], []],
])('%s among %j means %j', (selector, names, meant) => expect(matching(selector, ...names)).toEqual(meant));

test.each(['role=button[colour=red]', 'role=[name="Save"]', 'text=/(/', 'text=/(a+)+$/'])('%s is refused', (selector) =>
  expect(() => matching(selector, `${'a'.repeat(60)}!`)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT' })),
);
