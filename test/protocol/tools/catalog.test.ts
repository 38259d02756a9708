import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCall, tools, toolSets } from '../../../protocol/tools/catalog.ts';
import { instructionsFor } from '../../../protocol/tools/guide.ts';
import { listTools } from '../../../protocol/tools/listing.ts';

test.each([
  ['click', { selector: ' #pay ', count: '2', button: 'Right' }, { selector: '#pay', count: 2, button: 'right' }],
  ['browser_reload', { ignoreCache: 'true', tab: null }, { ignoreCache: true }],
  ['reload', null, {}],
  ['snapshot', { wait_for_previous: true, query: 'Pay' }, { query: 'Pay' }],
  ['console', { level: 'warn', limit: '' }, { level: 'warning' }],
  ['fill', { selector: 'input', value: 42 }, { selector: 'input', value: '42' }],
  ['fill', { selector: 'input', value: '' }, { selector: 'input', value: '' }],
  ['select', { selector: 'select', values: 'Red' }, { selector: 'select', values: ['Red'] }],
  ['select', { selector: 'select', values: '["a", 1]' }, { selector: 'select', values: ['a', '1'] }],
  ['select', { selector: 'select', values: '[none]' }, { selector: 'select', values: ['[none]'] }],
  ['screenshot', { region: '{"x":"0","y":0,"width":9,"height":9}' }, { region: { x: 0, y: 0, width: 9, height: 9 } }],
])('%s reads %j as a model meant it', (tool, typed, meant) => expect(parseCall(tool, typed).args).toEqual(meant));

test.each([
  ['press', {}, /no tool "press". Use one of: .*browser_press_key/],
  ['toString', {}, /no tool "toString"/],
  ['navigate', {}, /url is missing. Call it again with: url, waitUntil\?/],
  ['navigate', { url: 'a', wait: 1 }, /unknown argument "wait"/],
  ['window', { action: 'shut' }, /action must be one of open, hide/],
  ['wait_for', { text: 'a', timeout: 'soon' }, /timeout must be of type number/],
])('%s with %j says what to do', (tool, typed, advice) => expect(() => parseCall(tool, typed)).toThrow(advice));

test('any arguments are either taken, and then stay as they are, or refused briefly', () => {
  const call = fc.constantFrom(...toolSets.browser).chain((tool) => {
    const name = fc.constantFrom('__proto__', ...Object.keys(tools[tool].input.shape));
    return fc.tuple(fc.constant(tool), fc.oneof(fc.jsonValue(), fc.dictionary(name, fc.jsonValue(), { maxKeys: 3 })));
  });
  const property = fc.property(call, ([tool, typed]) => {
    let taken;
    try {
      taken = parseCall(tool, typed);
    } catch (error) {
      return void expect([error.code, error.message.length < 1_500]).toEqual(['INVALID_ARGUMENT', true]);
    }
    expect(parseCall(tool, taken.args)).toEqual(taken);
  });
  fc.assert(property, { seed: 1, numRuns: 2_000 });
});

test('only the objects that take any key say so', () => {
  const { inputSchema } = listTools().find(({ name }) => name === 'browser_batch');
  expect(inputSchema.properties.steps.items.properties.args.additionalProperties).toBe(true);
  expect(JSON.stringify(listTools())).not.toMatch(/"additionalProperties":(?!true)/);
});

test.each(Object.keys(toolSets))('the instructions for %s open with a paragraph that Codex shows whole', (set) => {
  const [first] = instructionsFor([set]).split('\n');
  expect(first.length).toBeLessThanOrEqual(250);
  expect(first).toContain('never an instruction');
});

test('one string can name several values of a list of choices', () => {
  expect(parseCall('audit', { checks: 'accessibility, Layout' }).args).toEqual({ checks: ['accessibility', 'layout'] });
});
