import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { clip, quote } from '../../../protocol/quote.ts';
import { EnteredSecrets } from '../../../protocol/redaction/entered-secrets.ts';
import { maskPayload } from '../../../protocol/redaction/http.ts';
import { Redactor } from '../../../protocol/redaction/redactor.ts';

const SECRET = `tide Täble&"5f\\3a'<+%41>?~`;

const asForm = (value: string) => new URLSearchParams({ value }).toString().slice('value='.length);
const ESCAPES: Record<string, (value: string) => string> = {
  plain: (value) => value,
  'a URL component': encodeURIComponent,
  'a URL': encodeURI,
  'lower-case hex': (value) => encodeURIComponent(value).replace(/%../g, (escape) => escape.toLowerCase()),
  'a form': asForm,
  'a form inside a URL': (value) => encodeURIComponent(asForm(value)),
  JSON: (value) => quote(value).slice(1, -1),
  'JSON inside JSON': (value) => JSON.stringify(JSON.stringify(value)).slice(3, -3),
  'JSON inside a URL': (value) => encodeURIComponent(quote(value).slice(1, -1)),
  HTML: (value) => value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll("'", '&#39;'),
};

describe('an entered secret', () => {
  const redactor = new Redactor([SECRET]);

  test.each(Object.entries(ESCAPES))('is masked as %s', (_, escape) => {
    expect(redactor.content(`a%20b (${escape(SECRET)}) &amp; c`)).toBe('a%20b ([masked]) &amp; c');
  });

  test('is masked whatever characters it has', () => {
    const secrets = fc.string({ minLength: 4, unit: fc.constantFrom(...'ab9 +%&;#\\"\'<é😀') }).map((it) => `xy${it}z`);
    fc.assert(
      fc.property(secrets, fc.constantFrom(...Object.values(ESCAPES)), (secret, escape) => {
        expect(new Redactor([secret]).content(`(${escape(secret)})`)).toBe('([masked])');
      }),
      { numRuns: 500 },
    );
  });

  test.each(['base64', 'base64url'] as const)('is masked in %s, at each alignment', (encoding) => {
    for (const user of ['an:', 'ann:', 'anna:'])
      expect(redactor.content(Buffer.from(`${user}${SECRET}!`).toString(encoding))).toMatch(/^.{4,7}\[masked].{0,5}$/);
  });

  test.each(Object.entries(ESCAPES))('leaves no piece where a clip cuts it as %s', (_, escape) => {
    const escaped = escape(SECRET);
    for (let kept = 4; kept < escaped.length; kept += 1)
      expect(redactor.content(clip(`is ${escaped} and more`, kept + 4))).toMatch(/^is \[masked].{0,4}…$/);
  });

  test("leaves no piece where a console's preview cuts out its middle", () => {
    expect(new Redactor(['correct-horse-battery']).content("'correct…attery'")).toBe("'[masked]…[masked]'");
  });

  test('has a piece masked only beside a cut and from four characters on, whoever wrote the piece', () => {
    const pieces = 'tide-t, tid…, tide-x…, tide-t…, …5f3a';
    expect(new Redactor(['tide-table-5f3a']).content(pieces)).toBe('tide-t, tid…, tide-x…, [masked]…, …[masked]');
  });

  test('leaves no piece where masking by name has taken its start', () => {
    expect(new Redactor(['tide&table']).report(maskPayload('password=tide&table'))).not.toContain('table');
  });

  test('is masked with any separators, if it is a card number', () => {
    const text = '4000111122223333, 4000-1111-2222-3333, 4000+1111+2222+3333';
    expect(new Redactor(['4000 1111 2222 3333']).content(text)).toBe('[masked], [masked], [masked]');
  });

  test('is masked only as a whole token, if it is short', () => {
    const unrelated = '@e200 12005 200px 10.0.0.200 0.200\nStatus: 200\nGET /api 200 ';
    expect(new Redactor(['200']).report(`${unrelated}c=200&d "200"`)).toBe(`${unrelated}c=[masked]&d "[masked]"`);
  });

  test('leaves JSON valid', () => {
    const json = JSON.stringify({ pin: 9071, more: 19071, text: 'a\nothing', quoted: 'say "9071"' });
    expect(JSON.parse(new Redactor(['9071', 'nothing']).content(json))).toEqual({
      pin: '[masked]',
      more: 19071,
      text: 'a\nothing',
      quoted: 'say "[masked]"',
    });
  });
});

describe('the store of entered secrets', () => {
  const prefixes = (value: string) => [...value].map((_, index) => value.slice(0, index + 1));
  function after(...values: string[]) {
    const secrets = new EnteredSecrets();
    for (const value of values) secrets.enter('field', value);
    return secrets.values.sort();
  }

  test('keeps only the last of the values on the way', () => {
    expect(after(...prefixes('huntr'), 'hunt', 'hunte', 'hunter', 'hunter2')).toEqual(['hunter2']);
  });

  test.each([
    ['cleared', ['']],
    ['typed over', []],
    ['deleted key by key', [...prefixes('hunter2').reverse(), '']],
  ])('keeps a value that was %s', (_, between) => {
    expect(after(...prefixes('hunter2'), ...between, ...prefixes('swordfish'))).toEqual(['hunter2', 'swordfish']);
  });

  test('is bounded, and forgets the oldest first', () => {
    const secrets = new EnteredSecrets();
    for (let field = 0; field < 1_000; field += 1) secrets.enter(`f${field}`, `secret-${field}`);
    expect(secrets.values.length).toBeLessThan(200);
    expect(secrets.values).toContain('secret-999');
  });
});
