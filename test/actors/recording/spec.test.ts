import fc from 'fast-check';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { mayChangePage } from '../../../actors/adapters/page/reading/script-effects.ts';
import { exportSpec } from '../../../actors/recording/spec/export-spec.ts';
import { steadyPart } from '../../../protocol/volatile-text.ts';

const SITE = 'http://localhost:3000';
const named = (text, role = 'button') => [{ by: 'role', role, text }];
const says = (text) => ({ kind: 'contains', target: [{ by: 'role', role: 'status' }], text });

function step(tool, action, { inputs = [], checks = [], observations = [], ...more } = {}) {
  const effect = action && { action, observations, destination: more.destination };
  const replay = {
    inputs,
    checks,
    page: { url: `${SITE}/cart`, width: 1280, height: 720, ...more.page },
    codeVersion: more.codeVersion,
  };
  return { tool, tab: 't1', tookMs: 10, outcome: { status: 'done' }, effect, replay };
}

const goto = (url = SITE, more = {}) =>
  step('navigate', { verb: 'navigate' }, { inputs: [{ kind: 'goto', url }], ...more });
const CLICK = { verb: 'click', button: 'left', count: 1 };
const click = (name, more = {}) => step('click', CLICK, { inputs: [{ kind: 'click', target: named(name) }], ...more });
const fill = (name, value) =>
  step(
    'fill',
    { verb: 'fill', target: { role: 'textbox', name, ref: '@e1' } },
    { inputs: [{ kind: 'fill', target: named(name, 'textbox'), value }] },
  );

const exported = (steps, title = 'Flow') =>
  exportSpec(
    steps.map((each, index) => ({ ...each, n: index + 1 })),
    { title },
  );

test('no text from a page or an agent can change what the code does', () => {
  const sourceWith = (text) => {
    const request = { method: text, url: `${SITE}/pay`, type: 'Fetch', status: 200, endedAt: 1 };
    const route = {
      url: text,
      regExp: text,
      method: text,
      response: { status: 200, headers: { [`x${text}`]: text }, body: text },
    };
    const steps = [
      step('route', { verb: 'route', route }),
      goto(`${SITE}/${text}`),
      step('new_tab', { verb: 'openTab', tab: 't1', user: text }),
      fill(text, { text }),
      fill(text, { secret: text }),
      click(text, {
        checks: [says(text), { kind: 'urlPattern', pattern: text }],
        observations: [
          { kind: 'request.began', request },
          { kind: 'download', name: text },
        ],
      }),
      step(
        'dialog',
        { verb: 'answerDialog' },
        { inputs: [{ kind: 'answer', isAccepted: true, value: { text }, message: text }] },
      ),
      step('click', { ...CLICK, target: { role: 'button', name: text, ref: '@e2' } }, { inputs: [{ kind: 'click' }] }),
    ];
    return exported(steps, text).source;
  };
  const shapeOf = (source) => {
    const file = ts.createSourceFile('flow.spec.ts', source, ts.ScriptTarget.Latest);
    const kinds = [];
    const visit = (node) => void (kinds.push(node.kind), ts.forEachChild(node, visit));
    visit(file);
    return { errors: file.parseDiagnostics.length, kinds: kinds.join() };
  };
  const units = [
    "'",
    '"',
    '`',
    '\\',
    '\n',
    '\r',
    '\u2028',
    '\u202e',
    '*/',
    '//',
    '/',
    '${x}',
    '[',
    '(',
    ');',
    '\ud800',
    '\0',
  ];
  const plain = shapeOf(sourceWith('-ab-ab'));
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...units), maxLength: 8 }), (text) => {
      const source = sourceWith(`-ab${text}-ab`);
      expect(shapeOf(source), source).toEqual(plain);
    }),
  );
});

test.each([
  ['In the basket: 2', 'In the basket: 2'],
  ['Total 1299.00 EUR', 'Total 1299.00 EUR'],
  ['Order #18 was placed', 'was placed'],
  ['Created ticket 7', 'Created ticket'],
  ['Saved at 14:03:59', 'Saved at'],
  ['Saved 2031-03-09T17:45:00.000Z', 'Saved'],
  ['Arrives on Tuesday, March 11, 2031', 'Arrives on'],
  ['Edited 3 minutes ago', 'Edited'],
  ['Found in 12 ms', 'Found in'],
  ['Your key is k9Xw2mPq7', 'Your key is'],
  ['Listening on localhost:5173', 'Listening on'],
  ['550e8400-e29b-41d4-a716-446655440000', undefined],
])('of %j, a test asserts %j', (text, steady) => expect(steadyPart(text)).toBe(steady));

describe('an exported test', () => {
  test('asserts a date or a number that it typed itself', () => {
    const { source } = exported([
      goto(),
      fill('Day', { text: '2031-03-09' }),
      click('Book', { checks: [says('Booked 2031-03-09')] }),
    ]);
    expect(source).toContain(`toContainText('Booked 2031-03-09')`);
  });

  test('has one variable for each secret, however often it is entered', () => {
    const password = (id) => fill('Password', { secret: 'PASSWORD', id });
    const { source, envNames } = exported([
      goto(`${SITE}/in?token=[masked]`),
      password('a'),
      password('a'),
      password('b'),
    ]);
    expect(envNames).toEqual(['TOKEN', 'PASSWORD', 'PASSWORD_2']);
    expect(source).toContain(`goto('/in?token=' + TOKEN)`);
  });

  test('says which steps it lacks, and why', () => {
    const { source, unexported } = exported([goto(), step('click', CLICK, { inputs: [{ kind: 'click' }] })]);
    expect(unexported).toEqual([{ step: 2, reason: expect.stringContaining('closed shadow root') }]);
    expect(source).toMatch(/\/\/ Not exported: .*closed shadow root/);
  });

  test('leaves out an address that was tried in vain', () => {
    const wrong = goto(`${SITE}/wrong`, { destination: { kind: 'loaded', url: `${SITE}/wrong`, status: 404 } });
    expect(exported([wrong, goto(`${SITE}/right`)]).source.match(/goto.*/g)).toEqual([`goto('/right');`]);
  });

  test('that begins in the middle of a session first opens the page', () =>
    expect(exported([click('Pay')]).source).toMatch(/already open.*\n {2}await page.goto\('\/cart'\);/));

  test('asserts nothing from before an edit of the app, or from while a request was under way', () => {
    const pending = { kind: 'request.began', request: { method: 'POST', url: `${SITE}/pay`, type: 'Fetch' } };
    const { source } = exported([
      click('Add', { checks: [says('Old words')] }),
      click('Pay', { checks: [says('One moment')], observations: [pending], codeVersion: 7 }),
      click('Add', { checks: [says('New words')], codeVersion: 7 }),
    ]);
    expect(source.match(/toContainText.*/g)).toEqual([`toContainText('New words');`]);
  });

  test('moves to a new context for a device that comes after input', () => {
    const settings = { width: 393, height: 852, device: { name: 'iPhone 15', hasTouch: true } };
    const { source } = exported([
      goto(),
      click('Add'),
      step('emulate', { verb: 'emulate', settings }),
      click('Menu', { page: settings }),
    ]);
    expect(source).toMatch(
      /'Add' }\)\.click\(\)[^]*newContext\([^]*hasTouch: true[^]*storageState[^]*'Menu' }\)\.tap\(\)/,
    );
  });
});

test.each([
  ['document.title', false],
  ['const rows = [...document.querySelectorAll("a[href=x]")]; rows.map((row) => row.href === "a")', false],
  ['localStorage.theme = "dark"', true],
  ['document.querySelector("button").click()', true],
  ['await fetch("/reset")', true],
])('whether %s may have changed the page is %s', (script, changes) => expect(mayChangePage(script)).toBe(changes));
