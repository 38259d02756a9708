// Find in page, zoom, the colour scheme and the device switch.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { atPanel } from '../../support/person.ts';

const GAP = '<div style="height: 2000px"></div>';
const CROSS_SITE = (path: string) =>
  `<iframe></iframe><script>document.querySelector('iframe').src = '//localhost:' + location.port + '${path}'</script>`;

const shared = sharedSetUp(() =>
  atPanel({
    '/': `<meta name="viewport" content="width=device-width"><body style="height: 3000px">
      <button style="position: absolute; left: 200px; top: 150px; width: 20px; height: 20px">x</button>
      <div id="map" style="height: 60px" onwheel="event.preventDefault(); window.pinched = true"></div>
      <select><option>One<option>Two</select>
      <script>
        window.seen = [];
        document.querySelector('button').onclick = (event) => seen.push(event.pointerType);
      </script>`,
    '/find': `<input id="name" value="Ann"><p>One to<b>tal</b></p><p hidden>total</p><p>to</p><p>tal</p>
      <input type="password" value="total"><input autocomplete="cc-number" value="total">
      <span style="-webkit-text-security: disc">total</span>
      <div id="host"></div><input value="a total">${GAP}${CROSS_SITE('/frame')}${GAP}
      <script>
        host.attachShadow({ mode: 'closed' }).innerHTML = '<p>Shadow total</p>';
        onload = () => {
          window.changes = 0;
          new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true });
        };
      </script>`,
    '/frame': `${GAP}<span style="background: blue">TOTAL</span>`,
    '/own-find': `<input id="own"><script>
      addEventListener('keydown', (event) => event.ctrlKey && event.key === 'f' && (event.preventDefault(), own.focus()));
    </script>`,
  }),
);

const press = (key: string) => shared.person.keyboard.press(key);
const nextReply = () => shared.agent.call('evaluate', { expression: '0' });

async function visit(path: string) {
  await shared.agent.goto(shared.site.url + path);
  await shared.view.click({ position: { x: 500, y: 400 } });
}

describe('find in page', () => {
  const bar = () => shared.person.getByRole('search');
  const count = () => expect.poll(() => bar().getByRole('status').textContent());

  test('goes through inline elements, shadow roots, fields and frames, but no secret, and changes nothing', async () => {
    const { person, page, view, colourAt } = shared;
    await visit('/find');
    await shared.clickOn('#name');
    await press('Control+f');
    await person.keyboard.type('total');
    await count().toBe('1 of 4');
    await expect.poll(() => person.locator('.match').count()).toBe(4);

    await press('Shift+Enter');
    await count().toBe('4 of 4');
    await page('scrollY').toBeGreaterThan(1000);
    const colourUnderCurrent = async () => {
      const [box, picture] = [await person.locator('.match.current').boundingBox(), await view.boundingBox()];
      return colourAt((box.x + 2 - picture.x) / picture.width, (box.y + box.height - 2 - picture.y) / picture.height);
    };
    await expect.poll(colourUnderCurrent).toBe('001');

    await shared.button('Next match').click();
    await count().toBe('1 of 4');
    await press('Escape');
    await bar().waitFor({ state: 'detached' });
    await page('[changes, document.activeElement.value, scrollY < 100]').toEqual([0, 'Ann', true]);
  });

  test('a page that handles Ctrl+F keeps it, with what is typed next, and the menu still finds', async () => {
    await visit('/own-find');
    await press('Control+f');
    await shared.person.keyboard.type('mine');
    await shared.page('own.value').toBe('mine');
    expect(await bar().count()).toBe(0);
    await shared.button('More').click();
    await shared.button('Find in page').click();
    await shared.person.keyboard.type('absent');
    await count().toBe('No matches');
    await press('Escape');
  });
});

describe('zoom', () => {
  afterEach(async () => {
    await press('Control+0');
    await shared.page('[innerWidth, devicePixelRatio]').toEqual([640, 1]);
  });

  test('reflows the page, and the clicks of the person and the agent land where they are aimed', async () => {
    const { agent, page, view, person } = shared;
    await visit('/');
    for (const key of ['Control+=', 'Control+Shift++', 'Control+=']) await press(key);
    await shared.button('Reset zoom from 150%').waitFor();
    expect(await nextReply()).toContain('The person zoomed the page to 150%. The viewport is now 427x');
    await page('[innerWidth, devicePixelRatio]').toEqual([427, 1.5]);
    await expect.poll(async () => (await view.locator('canvas').boundingBox()).width).toBe(640.5);

    const { x, y } = await view.boundingBox();
    await person.mouse.click(x + 210 * 1.5, y + 160 * 1.5);
    // A click of the person's that arrives during the agent's would stop it.
    await page('seen').toEqual(['mouse']);
    await agent.call('click', { x: 210, y: 160 });
    await page('seen').toEqual(['mouse', 'mouse']);
    const size = await agent.evaluate('innerWidth + "x" + innerHeight');
    expect(await agent.call('screenshot', { path: 'zoomed.png' })).toContain(size);
    const png = await readFile(join(shared.project.folder, 'zoomed.png'));
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(size);

    await shared.button('Reset zoom from 150%').click();
    await page('innerWidth').toBe(640);
  });

  test('Ctrl and the wheel zoom, except where the page handles them', async () => {
    const { person, page } = shared;
    await visit('/');
    const wheelAt = async (point: [number, number]) => {
      await person.mouse.move(...point);
      await person.keyboard.down('Control');
      await person.mouse.wheel(0, 100);
      await person.keyboard.up('Control');
    };
    await wheelAt(await shared.middleOf('#map'));
    await page('window.pinched').toBe(true);
    await wheelAt(await shared.onScreen(300, 300));
    await page('[innerWidth, scrollY]').toEqual([712, 0]);
  });
});

test("the page has the panel's colour scheme, unless the agent emulates one or nobody watches", async () => {
  const { person, agent, page } = shared;
  const isDark = () => page('matchMedia("(prefers-color-scheme: dark)").matches');
  const setTheme = (theme: string) =>
    person.locator('porthole-panel').evaluate((panel, value) => panel.setAttribute('theme', value), theme);
  await person.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(nextReply).toContain("prefers-color-scheme is dark, as the person's panel is");
  await isDark().toBe(true);
  await agent.call('emulate', { colorScheme: 'light' });
  await isDark().toBe(false);
  await agent.call('emulate', { reset: true });
  await isDark().toBe(true);
  await press('Control+Alt+b');
  await shared.view.waitFor({ state: 'hidden' });
  await isDark().toBe(false);
  await press('Control+Alt+b');
  await isDark().toBe(true);
  await setTheme('light');
  await isDark().toBe(false);
});

describe('the device switch', () => {
  async function choose(device: string) {
    await shared.button('More').click();
    await shared.button(device).click();
  }

  test('a phone takes the mouse as a finger, and the agent is told', async () => {
    const { page, person } = shared;
    await visit('/');
    await choose('Phone');
    await expect.poll(nextReply).toContain('The person switched this tab to the device "iPhone 15"');
    await page('[innerWidth, /iPhone/.test(navigator.userAgent)]').toEqual([393, true]);
    await expect
      .poll(() => shared.view.locator('canvas').evaluate((canvas) => canvas.getAttribute('width')))
      .toBe('393');
    await shared.clickOn('button');
    await page('seen').toEqual(['touch']);
    await shared.clickOn('select');
    await person.getByRole('option', { name: 'Two' }).click();
    await page('document.querySelector("select").value').toBe('Two');

    const [from, to] = [await shared.onScreen(100, 600), await shared.onScreen(100, 300)];
    await person.mouse.move(...from);
    await person.mouse.down();
    await person.mouse.move(...to, { steps: 4 });
    await person.mouse.up();
    await page('scrollY').toBeGreaterThan(100);
  });

  test("shows the agent's device, and ending it leaves the agent's other settings", async () => {
    const { agent, page, person } = shared;
    await agent.call('emulate', { device: 'Pixel 7', timezone: 'Asia/Tokyo' });
    await person.getByRole('button', { name: 'Device: 412 × 915' }).click();
    await shared.sees('Pixel 7 · touch · set by the agent');
    await press('Control+=');
    await shared.sees('This tab has a fixed size');
    await shared.button('Panel').click();
    await expect.poll(nextReply).toContain("The person ended this tab's device and size emulation");
    await page('[screen.width, navigator.maxTouchPoints, new Date().getTimezoneOffset()]').toEqual([640, 0, -540]);
  });
});
