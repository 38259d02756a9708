import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isMacBrowser, ordinaryUserAgent } from '../../../../actors/adapters/sidecar/user-agent.ts';
import { parseChord } from '../../../../protocol/keys.ts';
import { messageReader, TOO_LARGE } from '../../../../protocol/transport/cdp-framing.ts';
import { serialize } from '../../../../actors/adapters/page/page-world/serialize.ts';
import { asExpression } from '../../../../actors/adapters/page/reading/script-form.ts';
import { parseRef } from '../../../../actors/adapters/page/frames/refs.ts';
import { matchesPattern } from '../../../../actors/adapters/page/text/pattern.ts';
import { oneLine, quote } from '../../../../protocol/quote.ts';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 20_310_309, numRuns: 300 });
const anyText = fc.string({
  unit: fc.oneof(
    fc.constantFrom('\n', '\r', '"', '\u2028', '\ud83c', '+', '-'),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  ),
});

describe('keys', () => {
  const SPELLINGS = { Control: ['Control', 'ctrl'], Meta: ['Meta', 'Cmd', 'command'], Alt: ['Alt', 'option'] };
  const KEYS = {
    Enter: ['Enter', 'Return'],
    Escape: ['Escape', 'esc'],
    ArrowDown: ['ArrowDown', 'Down', 'arrow_down'],
    PageUp: ['Page-Up', 'pgup'],
    F5: ['F5'],
    ' ': ['Space'],
    '+': ['+', 'plus'],
    '-': ['-'],
  };
  const spelt = (table) =>
    fc.constantFrom(
      ...Object.entries(table).flatMap(([name, ways]) =>
        ways.flatMap((way) => [way, way.toUpperCase(), way.toLowerCase()].map((written) => ({ name, written }))),
      ),
    );

  test('a chord means the same however it is spelt', () => {
    const modifiers = fc.uniqueArray(spelt(SPELLINGS), { selector: ({ name }) => name });
    holds(modifiers, spelt(KEYS), fc.constantFrom('+', ' + ', '-'), (held, key, joint) => {
      const chord = parseChord([...held, key].map(({ written }) => written).join(joint));
      expect([chord.modifiers, chord.key.key]).toEqual([held.map(({ name }) => name), key.name]);
    });
  });

  test('a printable character types itself', () => {
    holds(fc.string({ unit: 'grapheme-ascii', minLength: 1, maxLength: 1 }), (character) => {
      expect(parseChord(character)).toMatchObject({ modifiers: [], key: { text: character } });
    });
  });

  test('any other text is a key or a clear refusal', () => {
    holds(anyText, (written) => {
      let outcome;
      try {
        outcome = typeof parseChord(written).key.key;
      } catch (error) {
        outcome = error.code;
      }
      expect(['string', 'INVALID_ARGUMENT']).toContain(outcome);
    });
  });

  test.each([
    ['darwin', 'Meta'],
    ['linux', 'Control'],
  ])('in a browser on %s, ControlOrMeta and mod are %s', (platform, modifier) => {
    const isMac = isMacBrowser({ userAgent: ordinaryUserAgent({ version: '150.0.1.2' }, platform) });
    const held = ['ControlOrMeta+k', 'mod+k', 'Control+k'].flatMap((written) => parseChord(written, isMac).modifiers);
    expect(held).toEqual([modifier, modifier, 'Control']);
  });

  test('Shift gives the shifted character', () => {
    expect(['Shift+a', 'shift+1', 'Control+K'].map((written) => parseChord(written).key.key)).toEqual(['A', '!', 'k']);
  });
});

describe('refs', () => {
  test('each way of writing one gives its number', () => {
    holds(fc.nat(), fc.constantFrom('e#', '@e#', 'ref=e#', 'ref=@e#', '[ref=e#]', ' @e# '), (number, form) => {
      expect(parseRef(form.replace('#', number))).toBe(number);
    });
  });

  test('a selector that contains one is no ref', () => {
    holds(fc.nat(), fc.constantFrom('#e%', '.e%', 'e% a', 'a e%', 'e%x', '[data-ref=e%]'), (number, form) => {
      expect(parseRef(form.replace('%', number))).toBeUndefined();
    });
  });
});

test('text from a page stays on one line, and reads back whole from its quotes', () => {
  holds(anyText, (text) => {
    expect(quote(text) + oneLine(text)).not.toMatch(/[\n\r\u0085\u2028\u2029]/);
    expect(JSON.parse(quote(text))).toBe(text.toWellFormed());
  });
});

test('a value is JSON within its limit, and whole unless it is said to be cut', () => {
  holds(fc.jsonValue({ maxDepth: 4 }), fc.integer({ min: 450, max: 2_000 }), (value, maxChars) => {
    const { json, cut } = serialize(value, maxChars, true);
    expect(json.length).toBeLessThanOrEqual(maxChars);
    const parsed = JSON.parse(json);
    if (!cut) expect(parsed).toEqual(JSON.parse(JSON.stringify(value)));
  });
});

test('a script rewritten as an expression has the value of its last statement', async () => {
  const statement = fc.constantFrom(
    'n += 1',
    'n *= 2 // ; n = 0',
    '"a;b"',
    '`\nn`',
    'if (n) n += 3',
    'for (let i = 0; i < 2; i++) n++',
    '/* ; */ n',
    'n\n+ 5',
    '{ n++ }',
  );
  const property = fc.asyncProperty(fc.array(statement), fc.constantFrom('\n', '\n;'), async (statements, joint) => {
    const script = ['let n = 1', ...statements, 'n + 0'].join(joint);
    const run = (code) =>
      Promise.resolve()
        .then(() => runInNewContext(code))
        .catch(({ name }) => name);
    const expression = asExpression(script);
    expect(await run(expression ? `(async () => ${expression})()` : script)).toBe(await run(script));
  });
  await fc.assert(property, { seed: 20_310_309 });
});

describe('messages from the browser', () => {
  test('arrive whole however the pipe cuts them', () => {
    holds(
      fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 }),
      fc.integer({ min: 1, max: 20 }),
      (messages, size) => {
        const bytes = Buffer.from(messages.map((message) => `${JSON.stringify(message)}\0`).join(''));
        const delivered = [];
        const read = messageReader((message) => delivered.push(message));
        for (let at = 0; at < bytes.length; at += size) read(bytes.subarray(at, at + size));
        expect(delivered).toEqual(messages);
      },
    );
  });

  test('past the limit become an error for whoever asked', () => {
    const delivered = [];
    messageReader(
      (message) => delivered.push(message),
      50,
    )(Buffer.from(`{"id":7,"result":"${'x'.repeat(99)}"}\0{"id":8}\0`));
    expect(delivered).toEqual([{ id: 7, error: { message: TOO_LARGE } }, { id: 8 }]);
  });

  test('past the limit keep the id of a paused request, so that it can be resumed', () => {
    const delivered = [];
    const event = { method: 'Fetch.requestPaused', params: { requestId: 'job-1.0' } };
    const oversized = JSON.stringify({ ...event, params: { ...event.params, body: 'x'.repeat(999) } });
    messageReader((message) => delivered.push(message), 200)(Buffer.from(`${oversized}\0`));
    expect(delivered).toEqual([event]);
  });
});

test('a URL pattern that backtracks without end is no match', () => {
  expect(matchesPattern(`${'a'.repeat(60)}!`, '^(a+)+$')).toBe(false);
});
