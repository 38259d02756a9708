import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { drive, useBrowser } from '../../../support/page.ts';
import { personAt } from './typist.ts';

const browser = useBrowser();

const WHOLE = 'style="position: fixed; inset: 0; width: 100%; height: 100%"';
const form = (more = '') =>
  `<form method="post" action="/order" ${more}><button name="item" value="tea">Buy</button></form>`;

/** A shop whose form has been sent once. `orders` has the body of each POST that it took. */
async function afterOrder({ headers = {}, body = 'Thanks', status = 200, home = form() } = {}) {
  const orders = [];
  const tab = await browser.open({
    '/': home,
    '*': 'Elsewhere',
    async '/order'(request, response) {
      if (request.method === 'POST') orders.push(await text(request));
      response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
    },
  });
  await tab.click('button');
  return { ...tab, orders, leave: () => tab.run('navigate', { url: `${tab.site.url}/elsewhere` }) };
}
const NO_STORE = { headers: { 'cache-control': 'no-store' } };

test("a page's own reload sends its form again without a question, as in Chromium", async () => {
  const { click, orders } = await afterOrder({ body: '<button onclick="location.reload()">Refresh</button>' });
  await click('button');
  await expect.poll(() => orders).toEqual(['item=tea', 'item=tea']);
});

describe('an agent', () => {
  test('reloads a form’s result only with resubmit, also after a change of fragment', async () => {
    const { run, click, orders } = await afterOrder({ body: '<a href="#receipt">Receipt</a>' });
    await click('a');
    await expect(run('reload')).rejects.toThrow('pass resubmit: true');
    expect(orders).toEqual(['item=tea']);
    expect(await run('reload', { resubmit: true })).toContain('sent the form again');
    expect(orders).toEqual(['item=tea', 'item=tea']);
    await expect(run('reload')).rejects.toThrow('pass resubmit: true');
  });

  test.each([
    ['a redirect', { status: 303, headers: { location: '/done' } }],
    ['replaceState', { body: '<script>history.replaceState(null, "", location.href)</script>' }],
    ['a frame’s POST', { home: `${form('target="inner"')}<iframe name="inner"></iframe>` }],
  ])('reloads freely after %s, and nothing is sent again', async (_, shop) => {
    const { run, orders } = await afterOrder(shop);
    await run('reload');
    expect(orders).toHaveLength(1);
  });

  test('goes back to a cached result without sending the form', async () => {
    const { run, leave, orders } = await afterOrder();
    await leave();
    await run('back');
    await expect(run('reload')).rejects.toThrow('pass resubmit: true');
    expect(orders).toHaveLength(1);
  });

  test('goes back to a result that is not cached only with resubmit', async () => {
    const { run, leave, orders, page } = await afterOrder(NO_STORE);
    await leave();
    await expect(run('back')).rejects.toThrow('pass resubmit: true');
    expect([page.url, orders.length]).toEqual([expect.stringContaining('/elsewhere'), 1]);
    expect(await run('back', { resubmit: true })).toContain('sent the form again');
    expect(orders).toEqual(['item=tea', 'item=tea']);
  });

  test('cannot reload a form’s result in a pop-up either', async () => {
    const { orders } = await afterOrder({ home: form('target="_blank"') });
    const popUp = () => [...browser.tabs].at(-1);
    await expect.poll(() => popUp().tab.frames.main.url).toContain('/order');
    await expect(drive(popUp()).run('reload')).rejects.toThrow('pass resubmit: true');
    expect(orders).toHaveLength(1);
  });
});

describe('the person', () => {
  test('is asked before a reload sends a form again', async () => {
    const tab = await afterOrder();
    const { live, answer } = await personAt(browser, tab);
    await live.go('reloadAfresh');
    await answer(false);
    await live.go('reload');
    expect([live.state.question.kind, live.state.loading, tab.orders.length]).toEqual(['resubmit', false, 1]);
    await answer(true);
    await expect.poll(() => tab.orders).toEqual(['item=tea', 'item=tea']);
  });

  test('goes back to an expired page, and sends nothing, while mocks have disabled the cache', async () => {
    const tab = await afterOrder();
    const { live } = await personAt(browser, tab);
    await tab.leave();
    const { routing } = tab.page.tab;
    routing.inherited = { inForce: [{ route: { url: '/unused' } }], find: () => undefined };
    routing.refresh();
    await live.go('back');
    await expect.poll(() => live.state.isExpired).toBe(true);
    expect(tab.orders).toHaveLength(1);
  });

  test('sends nothing again from DevTools, by its reload or with its cache disabled', async () => {
    const tab = await afterOrder();
    const { live, asked } = await personAt(browser, tab);
    const replies = [];
    const devTools = await live.inspect({ message: (json) => replies.push(JSON.parse(json).id), closed() {} });
    const commands = [['Network.enable'], ['Network.setCacheDisabled', { cacheDisabled: true }], ['Page.reload']];
    commands.forEach(([method, params], id) => devTools.send(JSON.stringify({ id, method, params })));
    await asked('resubmit');
    await expect.poll(() => replies).toContain(1);
    await tab.leave();
    await live.go('back');
    await expect.poll(() => live.state.isExpired).toBe(true);
    expect(tab.orders).toHaveLength(1);
  });

  const RIGHT = { text: 'ada', password: 'right' };
  const guarded = (taken) => async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa('ada:right')}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end();
    taken.push(`${request.method} ${await text(request)}`);
    response.end('Inside');
  };

  test('signs in after a POST, which the server then gets once, with its body', async () => {
    const taken = [];
    const tab = await browser.open({ '/': form(), '/order': guarded(taken) });
    const { asked, answer } = await personAt(browser, tab);
    await tab.click('button');
    await asked('signIn');
    await answer(true, RIGHT);
    await expect.poll(() => taken).toEqual(['POST item=tea']);
  });

  test('signs in for a fetch and a frame, which go on without a reload', async () => {
    const taken = [];
    const tab = await browser.open({
      '/': `<iframe></iframe><button ${WHOLE} onclick="frames[0].location = '/frame';
        fetch('/api', { method: 'PUT', body: 'draft' }).then(({ status }) => (window.got = status))"></button>`,
      '/api': guarded(taken),
      '/frame': guarded(taken),
    });
    const { click, asked, answer, sees } = await personAt(browser, tab);
    click(9, 9);
    expect(await asked('signIn')).toMatchObject({ realm: 'Staff', refused: false, reloads: false });
    await answer(false);
    await expect.poll(() => sees('window.got')).toBe(401);
    click(9, 9);
    await asked('signIn');
    await answer(true, { ...RIGHT, password: 'wrong' });
    await asked('signIn');
    await answer(true, RIGHT);
    await expect.poll(() => sees('window.got')).toBe(200);
    await expect.poll(() => taken.toSorted()).toEqual(['GET ', 'PUT draft']);
  });

  test('answers any number of confirms in a row', async () => {
    const tab = await browser.open(
      `<button ${WHOLE} onclick="for (window.n = 0; n < 15 && confirm('Delete item ' + n + '?'); ) n += 1"></button>`,
    );
    const { click, live, answer, sees } = await personAt(browser, tab);
    click(9, 9);
    for (let n = 0; n < 15; n += 1) {
      await expect
        .poll(() => live.state.question, { interval: 5 })
        .toMatchObject({ message: `Delete item ${n}?`, isRepeat: n > 0 });
      await answer(true);
    }
    expect(await sees('n')).toBe(15);
  });

  test.each([
    ['stops', ({ answer }) => answer(false, { stopsDialogs: true }), '/'],
    ['leaves', ({ live }, site) => live.navigate(`${site.url}/away`), '/away'],
  ])('%s a page that shows dialogs for ever', async (_, escape, path) => {
    const tab = await browser.open({
      '*': `<button ${WHOLE} onclick="for (;;) alert(Math.random().toString(36))"></button>`,
    });
    const person = await personAt(browser, tab);
    person.click(9, 9);
    await person.asked('dialog');
    await escape(person, tab.site);
    await expect.poll(() => person.sees('location.pathname').catch(String)).toBe(path);
    expect(person.live.state.question).toBeUndefined();
  });

  test.each(['onbeforeunload = () => "Draft"', 'addEventListener("beforeunload", (event) => event.preventDefault())'])(
    'is asked before closing a tab where they used a frame with %s',
    async (guard) => {
      const tab = await browser.load({
        '/': `<iframe ${WHOLE} src="{{other}}/draft"></iframe>`,
        '/draft': `<textarea></textarea><script>${guard}</script>`,
      });
      const { live, asked, answer } = await personAt(browser, tab);
      await tab.click(await tab.run('snapshot').then((lines) => /textbox.*?(@e\d+)/.exec(lines)[1]));
      for (const accept of [false, true]) {
        const closing = live.mayClose(() => {});
        await asked('close');
        await answer(accept);
        expect(await closing).toBe(accept);
      }
    },
  );

  test('is asked before closing a tab that they have only just edited', async () => {
    const tab = await browser.open(`<textarea ${WHOLE} oninput="onbeforeunload = () => true"></textarea>`);
    const { live, click, type, asked } = await personAt(browser, tab);
    click(9, 9);
    type('a');
    void live.mayClose(() => {});
    expect(await asked('close')).toBeTruthy();
  });

  test('closes a page that is stuck in its beforeunload handler', async () => {
    const tab = await browser.open('<button>Edit</button><script>onbeforeunload = () => { for (;;); }</script>');
    await tab.click('button');
    expect(await (await personAt(browser, tab)).live.mayClose(() => {})).toBe(true);
  });
});
