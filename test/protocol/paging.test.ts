import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withinBound } from '../../actors/calls/bound.ts';
import { pageOfRun } from '../../actors/run/run-text.ts';
import { pageOfText } from '../../protocol/paging.ts';
import { text, textOf } from '../../protocol/result.ts';

function pagesOf(read) {
  const pages = [];
  for (let offset = 0; offset >= 0;) {
    const [page, note] = read(offset);
    pages.push(page.text);
    offset = Number(/offset=(\d+)/.exec(note?.text)?.[1] ?? -1);
  }
  return pages;
}

test('pages of any text keep within their bytes and lines, and join to the whole', () => {
  const words = fc.string({ unit: fc.constantFrom('a', 'é', '注', '😀', '\n', '\r\n'), minLength: 1, size: 'large' });
  const property = fc.property(words, fc.integer({ min: 40, max: 200 }), (whole, size) => {
    const pages = pagesOf((offset) => pageOfText(whole, size, offset));
    expect(pages.join('')).toBe(whole);
    expect(pages.filter((page) => Buffer.byteLength(page) > size || page.split('\n').length > size / 20)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a reply that no tool has paged loses the end of its longest text, and says so', () => {
  const image = { type: 'image', data: 'x'.repeat(50_000), mimeType: 'image/png' };
  const content = withinBound([text('😀'.repeat(9_000)), image, text('Note: kept.')], 8_000);
  expect(content).toEqual([text(content[0].text), image, text('Note: kept.')]);
  expect(content[0].text).toMatch(/^😀{1700,}\n\[Cut to fit the reply/u);
  expect(Buffer.byteLength(textOf({ content }))).toBeLessThan(8_000);
});

test.each([
  ['text', '注文'.repeat(9_000), expect.stringMatching(/^注文注文/)],
  ['data', Array(9_000).fill('注文'), undefined],
])('a run with long %s stays JSON, and all of it is a call away', (_, result, shown) => {
  const run = { run_id: 'r1', status: 'completed', result, steps: [{ tool: 'browser_snapshot', outcome: 'done' }] };
  const { blocks, isAllTold } = pageOfRun(run, 7_000);
  const first = JSON.parse(blocks[0].text);
  expect([isAllTold, first.truncated, first.result]).toEqual([false, true, shown]);
  expect(first.next).toContain('offset=0');
  expect(Buffer.byteLength(blocks[0].text)).toBeLessThanOrEqual(7_000);
  expect(JSON.parse(pagesOf((offset) => pageOfRun(run, 7_000, offset).blocks).join(''))).toEqual(run);
});
