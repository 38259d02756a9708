import { describe, expect, test } from 'vitest';
import { activityOf } from '../../../../actors/calls/timeline.ts';
import { Redactor } from '../../../../protocol/redaction/redactor.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { bare, reply, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const PAY = {
  '/': `<button onclick="fetch('/pay?code=4711', { method: 'POST', body: 'x' }).then(() => {
    console.error('declined'); document.body.append('Sorry') })">Pay</button>`,
  '/pay': reply(500, 'card 4242 declined'),
};

/** The activity stream's lines for a call. The reply's text is withheld, so they can only come from the effect. */
async function activityLinesOf(tab, tool, args) {
  const { effect } = await tab.output(tool, args);
  const lines = activityOf({ tool, args }, { content: [], effect }, 30, new Redactor([])).effect;
  return lines && bare(lines).replaceAll(tab.site.url, '');
}

describe('an effect', () => {
  test('has the action, its target, its observations in order and the changed lines', async () => {
    const tab = await browser.open(PAY);
    const { effect } = await tab.output('click', { selector: 'button' });
    expect(effect).toMatchObject({
      action: { verb: 'click', target: { role: 'button', name: 'Pay', ref: await tab.ref('Pay') } },
      observations: [
        { kind: 'request.began', request: { method: 'POST', status: 500, responseExcerpt: 'card 4242 declined' } },
        { kind: 'console.error', message: { text: 'declined', source: 'console' } },
      ],
      diff: { lines: [{ sign: '+', head: 'text "Sorry"' }] },
    });
  });

  test('is plain data', async () => {
    const tab = await browser.open(PAY);
    const { effect } = await tab.output('click', { selector: 'button' });
    expect(JSON.parse(JSON.stringify(effect))).toEqual(effect);
  });

  test('names the dialog that interrupted its action', async () => {
    const tab = await browser.open(`<button onclick="confirm('Sure?')">Delete</button>`);
    const { effect } = await tab.output('click', { selector: 'button' });
    expect(effect.interruption).toEqual({ by: 'dialog', description: 'a confirm dialog "Sure?"' });
  });
});

test("a tab's log has a navigation, and how each request began and ended", async () => {
  const tab = await browser.open(PAY);
  await tab.click('button');
  const { log } = tab.page.tab;
  const isPay = ({ request }) => request.url.includes('/pay');
  await expect
    .poll(() => log.since(0, 'request.began', 'request.ended', 'request.failed').filter(isPay))
    .toMatchObject([{ kind: 'request.began' }, { kind: 'request.failed' }]);
  expect(log.since(0, 'navigation').at(-1)).toMatchObject({ url: `${tab.site.url}/`, isSameDocument: false });
});

describe('the activity stream', () => {
  test('shows what a click caused, without queries, bodies or console text', async () => {
    expect(await activityLinesOf(await browser.open(PAY), 'click', { selector: 'button' })).toBe(
      'Clicked button "Pay" @.\nFailed request: POST /pay 500\n1 console error',
    );
  });

  test("shows a navigation's address and status, without its query or title", async () => {
    const tab = await browser.open({ '/': 'Start', '/next': '<title>Private</title>' });
    expect(await activityLinesOf(tab, 'navigate', { url: `${tab.site.url}/next?token=abc` })).toBe(
      'Navigated.\nURL: /next\nStatus: 200',
    );
  });

  test.each([
    ['fill', { selector: 'input', value: 'hunter2' }, 'Filled textbox "Code" @.'],
    ['type', { selector: 'input', text: 'hunter2' }, 'Typed into textbox "Code" @.'],
    ['press_key', { selector: 'input', key: 'h' }, undefined],
    ['fill', { selector: 'select', value: 'hunter2' }, undefined],
    ['get_text', {}, undefined],
    ['evaluate', { expression: `'URL: hunter2'` }, undefined],
  ])('has nothing that %s %j typed, read or ran', async (tool, args, expected) => {
    const tab = await browser.open(`<input aria-label="Code" oninput="value = value.toUpperCase()">
      <select><option>One<option>hunter2</select>`);
    expect(await activityLinesOf(tab, tool, args)).toBe(expected);
  });

  test("has a failure's code but not its message, and no credentials in its target", () => {
    const call = { tool: 'navigate', args: { url: 'http://ann:hunter2@localhost/' } };
    const error = new PortholeError('TIMEOUT', 'hunter2 did not answer.');
    expect(activityOf(call, error, 30, new Redactor([]))).toEqual({
      tool: 'navigate',
      target: 'http://[masked]@localhost/',
      tookMs: 30,
      error: 'TIMEOUT',
    });
  });
});
