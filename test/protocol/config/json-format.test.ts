import fc from 'fast-check';
import { parse, type ParseError } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { json5, jsonc } from '../../../protocol/config/json-format.ts';

test.each([
  ['', '{\n  "b": 2\n}\n'],
  ['// empty', '// empty\n{\n  "b": 2\n}\n'],
  ['{\n\t"a": [1,1] // why\n}', '{\n\t"a": [1,1], // why\n\t"b": 2\n}'],
  ['{\r\n    "a": 1,\r\n}\r\n', '{\r\n    "a": 1,\r\n    "b": 2,\r\n}\r\n'],
  ['{ "b": 0, "b": /* last */ 1 }', '{ "b": 0, "b": /* last */ 2 }'],
])('setting a key in %j changes nothing else', (before, after) => {
  expect(jsonc.set(before, ['b'], 2)).toBe(after);
});

test('JSON5 keeps its bare keys and single quotes', () => {
  expect(json5.set("{\n  a: { b: 1, c: 'x' },\n}", ['a', 'b'], 2)).toBe("{\n  a: { b: 2, c: 'x' },\n}");
});

test('removing a key takes its line and keeps the comments', () => {
  expect(jsonc.remove('{\n  "a": 1, // why\n  "b": 2\n}', ['b'])).toBe('{\n  "a": 1 // why\n}');
});

test('however a file is laid out, another parser reads an edit as meant, and no comment is lost', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* , } */ ', ' // "x", }\n');
  const key = fc.constantFrom('a', 'b', 'c');
  const files = fc
    .tuple(fc.uniqueArray(key), fc.infiniteStream(gap), fc.boolean())
    .map(([keys, gaps, trailingComma]) => {
      const pad = (text: string) => `${gaps.next().value}${text}${gaps.next().value}`;
      const members = keys.map((name) => pad(`"${name}": 1`)).join(',');
      return pad(`{${pad(members + (trailingComma && members ? ',' : ''))}}`);
    });
  const read = (text: string) => {
    const errors: ParseError[] = [];
    return { value: parse(text, errors, { allowTrailingComma: true }), errors, comments: text.match(/\/[/*]/g) };
  };
  const property = fc.property(files, key, (text, name) => {
    const before = read(text);
    expect(read(jsonc.set(text, [name], 2))).toEqual({ ...before, value: { ...before.value, [name]: 2 } });
    expect(read(jsonc.remove(text, [name]))).toEqual({ ...before, value: { ...before.value, [name]: undefined } });
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
