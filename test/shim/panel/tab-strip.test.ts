import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { atPanel } from '../../support/person.ts';

let endSlowLoad: () => void;

const shared = sharedSetUp(() =>
  atPanel({
    '*': (request, response) =>
      response
        .setHeader('content-type', 'text/html')
        .end(`<title>${request.url}</title><form method="post" action="/order"><button>Order</button></form>`),
    '/slow': (_, response) => (endSlowLoad = () => response.end('Done')),
  }),
);

const press = (key: string) => shared.person.keyboard.press(key);
const enter = (text: string) => shared.address.fill(text).then(() => press('Enter'));
const focused = () =>
  shared.person.locator('.panel').evaluate((panel) => {
    const element = (panel.getRootNode() as ShadowRoot).activeElement;
    return element?.getAttribute('aria-label');
  });

/** Each pill's path, with the active one in brackets. */
const strip = () =>
  expect.poll(() =>
    shared.person.locator('.pill').evaluateAll((pills) =>
      pills
        .map((pill) => {
          const path = pill.querySelector('input')?.value.replace(/^.*:\d+\/?/, '');
          return path === undefined ? pill.querySelector('.title').textContent.slice(1) : `[${path}]`;
        })
        .join(' '),
    ),
  );

async function open(...names: string[]) {
  for (const name of names) {
    await shared.button('New tab').click();
    await shared.person.keyboard.type(`${shared.site.url}/${name}\n`);
    await strip().toContain(`[${name}]`);
    await shared.button('Stop').waitFor({ state: 'detached' });
  }
}

async function goTo(name: string) {
  await enter(`${shared.site.url}/${name}`);
  await expect.poll(shared.urls).toContain(`/${name}`);
}

async function beginSlowLoad() {
  const requests = () => shared.site.requests.filter((each) => each === 'GET /slow').length;
  const before = requests();
  await enter(`${shared.site.url}/slow`);
  await expect.poll(requests).toBe(before + 1);
}

beforeEach(() => goTo('a'));

afterEach(async () => {
  const pills = shared.person.locator('.pill');
  for (let count = await pills.count(); count > 1; count -= 1) {
    await shared.view.press('Alt+w');
    await expect.poll(() => pills.count()).toBe(count - 1);
  }
});

describe('the focus', () => {
  test('stays in the panel when the clicked button is disabled, so its shortcuts still work', async () => {
    await goTo('next');
    await shared.button('Back').click();
    await shared.button('Forward').click();
    await expect.poll(() => shared.button('Forward').isDisabled()).toBe(true);
    await press('Alt+t');
    await strip().toBe('next []');
  });

  test('goes to the page when the clicked button is removed', async () => {
    await beginSlowLoad();
    await shared.button('Stop').click();
    await expect.poll(focused).toBe('Keyboard input');
  });

  test('stays in the panel after a click on its text, or on a disabled button', async () => {
    for (const target of [shared.person.locator('.footer .status'), shared.button('Forward')]) {
      await shared.button('Browser').focus();
      await target.click({ force: true });
      await expect.poll(focused).toBe('Shared browser');
    }
  });

  test.each([
    ['a button of the app', (app: HTMLElement) => app.focus()],
    ['nothing', (app: HTMLElement) => (app.focus(), app.blur())],
  ])('is not taken back once it has moved to %s', async (_, move) => {
    await beginSlowLoad();
    await shared.button('Stop').focus();
    await shared.button('Browser').evaluate(move);
    endSlowLoad();
    await shared.button('Stop').waitFor({ state: 'detached' });
    expect(await focused()).toBeUndefined();
  });
});

describe('the address field', () => {
  test('shows a slow address while it loads, and Escape stops that', async () => {
    await beginSlowLoad();
    await strip().toBe('[slow]');
    await press('Escape');
    await strip().toBe('[a]');
    await shared.button('Stop').waitFor({ state: 'detached' });
  });

  test('tells the person where a script can be run', async () => {
    await enter('javascript:alert(1)');
    await shared.sees('use the Console in DevTools');
  });

  test('Alt and an arrow move through history', async () => {
    await goTo('later');
    await press('Alt+ArrowLeft');
    await strip().toBe('[a]');
    await press('Alt+ArrowRight');
    await strip().toBe('[later]');
  });
});

describe('tabs', () => {
  test('closing one shows its neighbour, and it is reopened in its place', async () => {
    await open('b', 'c', 'd');
    await shared.button('/b').click();
    await strip().toBe('a [b] c d');
    await press('Alt+w');
    await strip().toBe('a [c] d');
    await press('Control+Shift+t');
    await strip().toBe('a [b] c d');
  });

  test("the menu reopens a user's tab as that user, and does not repeat its POST", async () => {
    const { agent, site, button } = shared;
    await agent.call('new_tab', { user: 'admin', url: `${site.url}/cart` });
    await agent.call('click', { selector: 'button' });
    await strip().toContain('order');
    await shared.person.locator('.pill:has(.user) .favicon').click();
    await strip().toBe('a [order]');
    await button('Close tab').click();
    await strip().toBe('[a]');
    await button('More').click();
    await button('Reopen closed tab').click();
    await expect.poll(() => site.requests.filter((each) => /order/.test(each))).toEqual(['POST /order', 'GET /order']);
    expect((await agent.json('list_tabs')).at(-1)).toMatchObject({ user: 'admin' });
  });

  test('are reordered by keys and by dragging, and stay so when the app is reloaded', async () => {
    const { person, button, address } = shared;
    await open('b', 'c');
    await press('Control+Shift+PageUp');
    await strip().toBe('a [c] b');
    await button('/a').dragTo(button('New tab'), { steps: 3 });
    await strip().toBe('[c] b a');
    await address.dragTo(button('New tab'), { steps: 3 });
    await strip().toBe('b a [c]');
    await press('Control+Shift+PageUp');
    await person.reload();
    await strip().toBe('b [c] a');
  });

  test('the address stays in view among many at 380 px, and the menu lists them by title', async () => {
    const { person, agent, site, button } = shared;
    await person.getByRole('separator', { name: 'Panel width' }).press('Home');
    for (let tab = 0; tab < 5; tab += 1) await agent.call('new_tab', { url: `${site.url}/${tab}` });
    await button('More').click();
    await person.getByRole('group', { name: 'All tabs' }).getByRole('button', { name: '/2' }).click();
    await strip().toContain('[2]');
    for (const scrollLeft of [0, 9_999]) {
      const pills = person.getByRole('group', { name: 'Tabs', exact: true });
      await pills.evaluate((element, left) => (element.scrollLeft = left), scrollLeft);
      const [outer, inner] = [await pills.boundingBox(), await person.locator('.pill.active').boundingBox()];
      expect(inner.x).toBeGreaterThanOrEqual(outer.x);
      expect(inner.x + inner.width).toBeLessThanOrEqual(outer.x + outer.width);
    }
  });
});
