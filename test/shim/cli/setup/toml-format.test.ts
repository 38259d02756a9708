import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { toml } from '../../../../shim/cli/setup/toml-format.ts';

test.each([
  ['', '[s.p]\nk = 2\n'],
  ['a = 1 # why', 'a = 1 # why\n\n[s.p]\nk = 2\n'],
  ['[s.p]\r\na = 1 # why\r\n\r\n[s.p.env]\r\n', '[s.p]\r\na = 1 # why\r\nk = 2\r\n\r\n[s.p.env]\r\n'],
  ['[s."p"] # ours\n[t]\n', '[s."p"] # ours\nk = 2\n[t]\n'],
  ['[s.p]\nk = [\n  1,\n] # why\n', '[s.p]\nk = 2 # why\n'],
  ['[s.p.env]\nA = 1\n', '[s.p.env]\nA = 1\n\n[s.p]\nk = 2\n'],
  ['[s]\np = { a = 1 }\n', '[s]\np = { a = 1, k = 2 }\n'],
  ['s = {}\n', 's = { p.k = 2 }\n'],
  ['s.p.a = 1\n[t]\n', 's.p.a = 1\ns.p.k = 2\n[t]\n'],
  ['s.q.a = 1\n', 's.q.a = 1\n\n[s.p]\nk = 2\n'],
  ['a = """\n[s.p]\nk = 1\n"""\n', 'a = """\n[s.p]\nk = 1\n"""\n\n[s.p]\nk = 2\n'],
])('setting a key in %j changes nothing else', (before, after) => {
  expect(toml.set(before, ['s', 'p', 'k'], 2)).toBe(after);
  expect(parse(after)).toMatchObject({ s: { p: { k: 2 } } });
});

test('another parser reads back paths with backslashes, quotes and accents', () => {
  const args = ['C:\\Users\\Zoë "Z"\\porthole.js', 'mcp'];
  expect(parse(toml.set('', ['s', 'args'], args))).toEqual({ s: { args } });
});

test.each([
  ['[s.p]\nk = 1 # why\n\n# theirs\n[s.q]\n\n[s."p".env]\nA = 1\n', '\n# theirs\n[s.q]\n'],
  ['a = 1\n\n[s.p]\nk = 1\n\n[t]\n', 'a = 1\n\n[t]\n'],
  ['[s]\np = { a = 1 }\npp = 2\n', '[s]\npp = 2\n'],
  ['s.p.a = 1\ns.q.a = 1\n  s.p.b = 1', 's.q.a = 1\n'],
  ['s = { p.a = 1, q = 2, p.b = 3 }\n', 's = { q = 2 }\n'],
  ['a = """\n[s.p]\n"""\n', 'a = """\n[s.p]\n"""\n'],
])('removing a table from %j leaves %j', (before, after) => {
  expect(toml.remove(before, ['s', 'p'])).toBe(after);
});
