// One pass over the panel with a real window, mouse and keyboard. The details of each feature are in test/shim/panel.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../support/clean-up.ts';
import { putFile } from '../support/files.ts';
import { reply } from '../support/page.ts';
import { atDesk, type Desk } from './desk.ts';
import { chromium, firefox, runningIn } from './viewers.ts';

const RIGHT = 3;
const WHEEL_UP = 4;
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

const button = (script: string) => `<button id="it" onclick="${script}">Press</button>`;
const field = (more = '') => `<input id="it" oninput="note(value)" ${more}>`;

/** What is tried, the page on which it is, and the person's steps. */
type Pass = [name: string, page: string, steps: (desk: Desk) => Promise<unknown>];

/** These also run with Firefox as the viewer. */
const BASICS: Pass[] = [
  [
    'a click changes the picture',
    button("document.body.style.background = 'blue'"),
    async ({ clickPage, colour }) => {
      await expect.poll(colour).toBe('100');
      await clickPage();
      await expect.poll(colour).toBe('001');
    },
  ],
  [
    'typing arrives exactly',
    field(),
    async ({ clickPage, type, press, noted }) => {
      await clickPage();
      await type("Ann's <A/1> & co!x");
      await press('BackSpace');
      await noted("Ann's <A/1> & co!");
      await press('Home', 'Delete');
      await noted("nn's <A/1> & co!");
    },
  ],
  [
    'text that is copied in the app is pasted',
    field(),
    async ({ clickPage, press, noted, texts }) => {
      await press('ctrl+l', 'ctrl+c');
      const [address] = await texts('.pill input');
      await clickPage();
      await press('ctrl+v');
      await noted(address);
    },
  ],
  [
    'Ctrl+F finds',
    `${field()}<p>total</p><p>Total</p>`,
    async ({ clickPage, press, type, sees, notes }) => {
      await clickPage();
      await press('ctrl+f');
      await type('total');
      await sees('1 of 2');
      await press('Return');
      await sees('2 of 2');
      await press('Escape');
      expect(notes).toHaveLength(1);
    },
  ],
  [
    "a prompt's card takes its answer",
    button("note(prompt('Name?'))"),
    async ({ clickPage, find, type, click, noted }) => {
      await clickPage();
      await find('OK');
      await type('Ann');
      await click('OK');
      await noted('Ann');
    },
  ],
  [
    'a select menu is chosen from',
    '<select id="it" onchange="note(value)"><option>One<option>Two</select>',
    async (desk) => {
      await desk.clickPage();
      await desk.click('Two');
      await desk.noted('Two');
    },
  ],
  [
    'a copied image is given to a Paste button',
    `<img id="it" src="data:image/png;base64,${PNG}"
    onclick="navigator.clipboard.read().then(([item]) => note(item.types))">`,
    async (desk) => {
      await desk.clickPage(RIGHT);
      await desk.click('Copy image');
      await expect.poll(() => desk.texts('[role=menu]')).toEqual([]);
      await desk.clickPage();
      await desk.click('Paste');
      await desk.noted('image/png');
    },
  ],
];

const FEATURES: Pass[] = [
  [
    'F5 asks before it sends a form again',
    '<form method="post" action="/order"><button id="it">Buy</button></form>',
    async (desk) => {
      const orders = () => desk.site.requests.filter((line) => line === 'POST /order').length;
      await desk.clickPage();
      await desk.noted('shown /order');
      await desk.press('F5');
      await desk.find('Send again');
      expect(orders()).toBe(1);
      await desk.click('Send again');
      await expect.poll(orders).toBe(2);
    },
  ],
  [
    'Ctrl+W asks about a draft, and Ctrl+Shift+T reopens the tab',
    field('onbeforeinput="onbeforeunload = () => true"'),
    async (desk) => {
      const [shown] = desk.notes;
      await desk.clickPage();
      await desk.type('draft');
      await desk.noted('draft');
      desk.notes.length = 0;
      await desk.press('ctrl+w');
      await desk.click('Leave');
      await expect.poll(() => desk.texts('.pill input')).toEqual(['']);
      await desk.press('ctrl+shift+t');
      await desk.noted(shown);
    },
  ],
  [
    'Ctrl+W closes a tab, and not the app, after the clicked button was disabled',
    '',
    async (desk) => {
      const tabs = async () => (await desk.texts('.pill')).length;
      const before = await tabs();
      await desk.press('ctrl+t');
      await expect.poll(tabs).toBe(before + 1);
      await desk.visit('/');
      await desk.visit('/order');
      await desk.click('Back');
      await desk.click('Forward');
      await expect.poll(() => desk.texts('[aria-label=Forward]:disabled')).toHaveLength(1);
      await desk.press('ctrl+w');
      await expect.poll(tabs).toBe(before);
    },
  ],
  [
    'a tab is dragged past its neighbour',
    '<title>Dragged</title>',
    async (desk) => {
      const place = async () => (await desk.texts('.pill')).findIndex((text) => text.includes('Dragged'));
      await desk.press('ctrl+t');
      await desk.visit('/');
      const [before, [x, y], [toX]] = [
        await place(),
        await desk.find('Dragged', '.pill .title'),
        await desk.find('New tab'),
      ];
      await desk.xdotool(
        'mousemove',
        x,
        y,
        'mousedown',
        1,
        'mousemove',
        x + 20,
        y,
        'sleep',
        0.1,
        'mousemove',
        toX,
        y,
        'sleep',
        0.1,
        'mouseup',
        1,
      );
      await desk.press('ctrl+t');
      await expect.poll(place).toBeGreaterThan(before);
    },
  ],
  [
    'a fetch signs in',
    button("fetch('/private').then((reply) => reply.text()).then(note)"),
    async (desk) => {
      await desk.clickPage();
      await desk.find('Sign in');
      await desk.type('ann\tlighthouse\n');
      await desk.noted(`Basic ${btoa('ann:lighthouse')}`);
    },
  ],
  [
    'a suggestion is chosen',
    `${field('list="fruits"')}<datalist id="fruits"><option>Apple<option>Plum</datalist>`,
    async (desk) => {
      await desk.clickPage();
      await desk.click('Plum');
      await desk.noted('Plum');
    },
  ],
  [
    'keys and the wheel zoom the page',
    '<body onresize="note(devicePixelRatio.toFixed(1))">',
    async (desk) => {
      await desk.clickPage();
      await desk.press('ctrl+equal');
      await desk.noted('1.1');
      await desk.xdotool('keydown', 'ctrl', 'click', WHEEL_UP, 'keyup', 'ctrl');
      await desk.click('Reset zoom from 125%');
      await desk.noted('1.0');
    },
  ],
  [
    'a phone takes the mouse as a finger',
    button('note(event.pointerType)'),
    async (desk) => {
      await desk.click('More');
      await desk.click('Phone');
      await desk.find('Device: 393');
      await desk.press('Escape');
      await desk.clickPage();
      await desk.noted('touch');
      await desk.click('More');
      await desk.click('Panel');
      await desk.press('Escape');
    },
  ],
  [
    'a location is given',
    button('navigator.geolocation.getCurrentPosition(({ coords }) => note(coords.latitude))'),
    async (desk) => {
      await desk.clickPage();
      await desk.find('Allow');
      await desk.clickAt(await desk.find('', '[name=position]'));
      await desk.type('51.5, -0.12');
      await desk.click('Allow');
      await desk.noted('51.5');
    },
  ],
  [
    'Ctrl+P saves a PDF',
    '<title>Invoice</title>Total',
    async (desk) => {
      const downloads = join(desk.folder, 'downloads');
      await desk.clickPage();
      await desk.press('ctrl+p');
      await expect.poll(() => existsSync(downloads) && readdirSync(downloads)).toEqual(['Invoice.pdf']);
    },
  ],
  [
    "a file is chosen in the desktop's own chooser",
    '<input id="it" type="file" onchange="files[0].text().then((text) => note(files[0].name + text))">',
    async (desk) => {
      // The chooser's completion garbles a path that is typed quickly.
      await desk.copy(putFile(join(desk.folder, 'cv.txt'), ' of Ann'));
      await desk.clickPage();
      await expect.poll(desk.title).toBe('Open File');
      await desk.press('ctrl+l', 'ctrl+v');
      // Enter is Cancel in Chromium's chooser, and Open does nothing until the paste has arrived.
      await expect.poll(() => desk.press('alt+o').then(desk.title), { interval: 250 }).toMatch(/Porthole/);
      await desk.noted('cv.txt of Ann');
    },
  ],
  [
    'a download is cancelled',
    '<a id="it" href="/film.bin" download>Film</a>',
    async (desk) => {
      await desk.clickPage();
      await desk.click('Downloads');
      await desk.click('Cancel film.bin');
      await desk.sees('Cancelled');
      await desk.press('Escape');
    },
  ],
  [
    'site information names a local site',
    '',
    async (desk) => {
      await desk.click('Site information');
      await desk.sees('on the agent’s machine');
      await desk.press('Escape');
    },
  ],
  [
    "F12 opens and closes the page's DevTools",
    '',
    async (desk) => {
      await desk.clickPage();
      await desk.press('F12');
      await expect.poll(() => desk.texts('iframe')).toHaveLength(1);
      await desk.clickPage();
      await desk.press('F12');
      await expect.poll(() => desk.texts('iframe')).toHaveLength(0);
    },
  ],
];

const ALL = [...BASICS, ...FEATURES];
const pathOf = (name: string) => `/${ALL.findIndex(([each]) => each === name)}`;

const PAGES = {
  ...Object.fromEntries(ALL.map(([name, page]) => [pathOf(name), page])),
  '/order': 'Ordered',
  '/private': (request, response) =>
    request.headers.authorization
      ? response.end(request.headers.authorization)
      : reply(401, '', { 'www-authenticate': 'Basic realm="Shop"' })(request, response),
  '/film.bin': (_, response) => response.writeHead(200, { 'content-length': 2 ** 30 }).write(Buffer.alloc(2 ** 16)),
};

describe.each([
  ['Chromium', chromium, ALL],
  ['Firefox', firefox, BASICS],
])('with %s as the viewer', (_, viewer, passes) => {
  const desk: Desk = sharedSetUp(() => atDesk(viewer, PAGES));

  test("an agent's handoff has opened the window", async () => {
    await desk.sees('Sign in, please');
    await desk.click('Hand back');
    expect(await desk.handoff).toMatchObject({ handoff: 'handed back', panel: 'shown' });
  });

  test.each(passes)('%s', async (name, _page, steps) => {
    await desk.visit(pathOf(name));
    await steps(desk);
  });

  test('once the person has closed the window, a handoff opens no other', async () => {
    await desk.press('alt+F4');
    // The window leaves the screen some time before its page is closed.
    await expect.poll(() => runningIn(desk.folder)).toBeUndefined();
    await expect.poll(async () => (await desk.agent.json('window', { action: 'status' })).panel).toBe('not shown');
    await expect(desk.agent.call('window', { action: 'handoff' })).rejects.toThrow(/Nobody has the panel open/);
  });
});
