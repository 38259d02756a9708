// These fail when a page has drifted from the code. `npm run docs` writes the pages again.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { charts } from '../../machines/charts.ts';
import { errorCode } from '../../protocol/errors.ts';
import { DEFAULT_TIMINGS } from '../../protocol/timings.ts';
import { publicName, toolNames, tools } from '../../protocol/tools/catalog.ts';
import { argumentsOf } from '../../protocol/tools/listing.ts';
import { ACTIONS } from '../../sim/world/actions.ts';
import { diagramOf } from './diagrams.ts';

const read = (page) => readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');

/** Keeps what was written by hand, and replaces what follows the page's marker. */
async function expectGenerated(page, sections) {
  const [written] = /^[^]*<!-- Generated.*-->/.exec(read(page));
  await expect(`${[written, ...sections].join('\n\n')}\n`).toMatchFileSnapshot(`../../docs/${page}`);
}

function referenceOf(tool) {
  const args = argumentsOf(tool).map(({ name, type, required }) => `- \`${name}${required ? '' : '?'}\`: ${type}`);
  return [`### ${publicName(tool)}`, tools[tool].description, args.join('\n')].filter(Boolean).join('\n\n');
}

test('docs/tools.md has every tool', () => expectGenerated('tools.md', toolNames.map(referenceOf)));

test('docs/tools.md explains every error code', () => {
  expect(errorCode.options.filter((code) => !read('tools.md').includes(`| \`${code}\``))).toEqual([]);
});

test('docs/embedding.md has every timing', () => {
  const source = read('../protocol/timings.ts');
  const lines = Object.entries(DEFAULT_TIMINGS).map(([name, value]) => {
    const [, meaning] = new RegExp(`/\\*\\* (.*) \\*/\\s+${name}:`).exec(source);
    return `- \`${name}\` (${value}): ${meaning}`;
  });
  return expectGenerated('embedding.md', [lines.join('\n')]);
});

test('docs/simulation.md names every action and its fields', () => {
  const words = ACTIONS.flatMap(({ shape }) => [...shape.do.options, ...Object.keys(shape)]);
  expect(words.filter((word) => !new RegExp(`\`${word}\\??\``).test(read('simulation.md')))).toEqual([]);
});

test('docs/lifecycle.md has every chart', () =>
  expectGenerated(
    'lifecycle.md',
    Object.entries(charts).map(([name, chart]) => `### ${name}\n\n${diagramOf(chart)}`),
  ));
