import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const at = (path) => new URL(`../../${path}`, import.meta.url);

// The docs name these in code spans, not links, as the package has no tests.
test('each test file that the docs name exists', () => {
  const named = readdirSync(at('docs'))
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) => readFileSync(at(`docs/${page}`), 'utf8').match(/(?<=`)test\/[\w./-]+\.ts(?=`)/g) ?? []);
  expect(named).not.toEqual([]);
  expect(named.filter((path) => !existsSync(at(path)))).toEqual([]);
});
