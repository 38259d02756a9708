import { expect, test } from 'vitest';
import { atPanel } from '../../support/person.ts';

const LOG = `<script>
  window.seen = [];
  for (const type of ['click', 'dblclick', 'contextmenu'])
    addEventListener(type, (event) => seen.push([type, Math.round(event.clientX / 5) * 5, Math.round(event.clientY / 5) * 5, event.shiftKey].join(' ')));
</script>`;

test('the mouse clicks, hovers, scrolls and drags, and shows the page’s cursor', async () => {
  const { person, view, page, onScreen, middleOf, sees } = await atPanel({
    '/': `<body style="height: 3000px" oncontextmenu="return false">${LOG}<a href="/terms">Terms</a>
      <p draggable="true" ondragstart="event.dataTransfer.setData('text', 'parcel')" style="width: 80px">Parcel</p>
      <div style="height: 60px" ondragover="event.preventDefault()" ondrop="this.textContent = event.dataTransfer.getData('text')">Van</div>
      <input type="range" value="0">`,
  });
  const { mouse, keyboard } = person;
  await mouse.dblclick(...(await onScreen(302, 302)));
  await keyboard.down('Shift');
  await mouse.click(...(await onScreen(402, 352)), { button: 'right' });
  await keyboard.up('Shift');
  await page('seen').toEqual([
    'click 300 300 false',
    'click 300 300 false',
    'dblclick 300 300 false',
    'contextmenu 400 350 true',
  ]);

  await mouse.move(...(await middleOf('a')));
  await expect.poll(() => view.evaluate((element) => element.style.cursor)).toBe('pointer');
  await sees('/terms');

  const drag = async (from, to) => {
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 6 });
    await mouse.up();
  };
  await drag(await middleOf('p'), await middleOf('div'));
  await page('document.querySelector("div").textContent').toBe('parcel');
  await drag(await middleOf('input'), [1195, 20]);
  await page('document.querySelector("input").value').toBe('100');

  await mouse.move(...(await onScreen(300, 300)));
  await mouse.wheel(0, 400);
  await page('scrollY').toBe(400);
});

test('keys, an input method and text without keys all type, and Tab stays in the page until F6', async () => {
  const { person, page, clickOn, address } = await atPanel({
    '/': `<textarea id="note"></textarea><input id="next">
      <script>addEventListener('compositionupdate', ({ data }) => (document.title = data))</script>`,
  });
  const { keyboard } = person;
  await clickOn('#note');
  await keyboard.type('Hi there');
  for (const key of ['Control+Backspace', 'Enter', 'Shift+A', 'ArrowLeft', 'b', 'End']) await keyboard.press(key);
  await keyboard.insertText('é🙂');
  await page('note.value').toBe('Hi \nbAé🙂');

  await keyboard.press('Control+a');
  const inputMethod = await person.context().newCDPSession(person);
  await inputMethod.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await page('document.title').toBe('にほん');
  await inputMethod.send('Input.insertText', { text: '日本' });
  await keyboard.press('Tab');
  await keyboard.type('x');
  await page('[note.value, next.value]').toEqual(['日本', 'x']);

  await keyboard.press('F6');
  expect(await address.evaluate((field) => field.matches(':focus'))).toBe(true);
});

test('copy and paste use the person’s clipboard, and the agent cannot read what was pasted there', async () => {
  const { person, agent, page, clickOn } = await atPanel({
    '/': `<input id="field" onpaste="document.title = event.clipboardData.getData('text')">
      <button onclick="navigator.clipboard.writeText('from a button')">Copy</button>`,
  });
  const clipboard = () => person.evaluate(() => navigator.clipboard.readText());
  await person.evaluate(() => navigator.clipboard.writeText('hunter2'));
  await clickOn('#field');
  await person.keyboard.press('Control+v');
  await page('[field.value, document.title]').toEqual(['hunter2', 'hunter2']);
  expect(await agent.call('clipboard', { action: 'read' })).not.toContain('hunter2');

  await agent.call('clipboard', { action: 'write', text: 'the agent’s' });
  await person.keyboard.press('Control+c');
  await person.keyboard.type('!');
  await page('field.value').toBe('hunter2!');
  await agent.call('clipboard', { action: 'read' });
  expect(await clipboard()).toBe('hunter2');

  await person.keyboard.press('Control+a');
  await person.keyboard.press('Control+x');
  await expect.poll(clipboard).toBe('hunter2!');
  await clickOn('button');
  await expect.poll(clipboard).toBe('from a button');
  await clickOn('#field', { button: 'right' });
  await person.getByRole('menuitem', { name: 'Paste' }).click();
  await page('field.value').toBe('from a button');
});

test('on a high-DPI screen the picture has every pixel, and clicks land at any size that the agent pins', async () => {
  const { person, agent, view, page, onScreen, sees } = await atPanel(
    { '/': `<meta name="viewport" content="width=device-width"><body style="height: 3000px">${LOG}` },
    { screen: { deviceScaleFactor: 2 } },
  );
  const pixels = () => view.locator('canvas').evaluate((canvas: HTMLCanvasElement) => canvas.width);
  await page('[innerWidth, devicePixelRatio]').toEqual([640, 2]);
  await expect.poll(pixels).toBe(1280);
  await person.mouse.click(...(await onScreen(500, 400)));
  await page('seen.splice(0)').toEqual(['click 500 400 false']);
  await agent.call('click', { x: 100, y: 200 });
  await page('seen.splice(0)').toEqual(['click 100 200 false']);
  await view.dispatchEvent('wheel', { deltaY: 300, clientX: 900, clientY: 300 });
  await page('scrollY').toBe(300);
  await expect.poll(pixels).toBe(1280);

  await agent.call('emulate', { width: 1280, height: 800 });
  await sees('1280 × 800 · 48%');
  await person.mouse.click(...(await onScreen(1001, 701)));
  await page('seen.splice(0)').toEqual(['click 1000 700 false']);

  await agent.call('emulate', { reset: true });
  await page('innerWidth').toBe(640);
});

test('a high-DPI screen changes nothing for an agent, in nested cross-site frames and in a tab that is not on show', async () => {
  const frame = (src: string) => `<iframe src="${src}" style="margin: 40px; width: 80%; height: 300px"></iframe>`;
  const { agent, site, view, button } = await atPanel(
    {
      '/': frame('{{other}}/outer'),
      '/outer': `${frame('')}<script>document.querySelector('iframe').src = location.ancestorOrigins[0] + '/inner'</script>`,
      '/inner': `<button onclick="this.textContent = 'Paid at ' + devicePixelRatio">Pay</button>`,
      '/drag': `<p draggable="true" style="width: 80px" ondragstart="event.dataTransfer.setData('text', 'Dropped')">Parcel</p>
        <div style="margin: 99px" ondragover="event.preventDefault()" ondrop="this.textContent = event.dataTransfer.getData('text')">Van</div>`,
    },
    { screen: { deviceScaleFactor: 2 } },
  );
  const [{ id: tab }] = await agent.json('list_tabs');
  const density = (more = {}) => expect.poll(() => agent.json('evaluate', { expression: 'devicePixelRatio', ...more }));
  const pay = async () => {
    await expect.poll(() => agent.call('snapshot', { tab })).toMatch(/button "Pa.*" @e/);
    return agent.call('click', {
      selector: /button "Pa.*" (@e\d+)/.exec(await agent.call('snapshot', { tab }))[1],
      tab,
    });
  };
  await agent.call('new_tab', { url: `${site.url}/drag` });
  await density().toBe(2);
  expect(await agent.call('drag', { from: 'p', to: 'div' })).toContain('Dropped');
  const [{ data }] = (await agent.result('screenshot')).content;
  expect(Buffer.from(data, 'base64').readUInt32BE(16)).toBe(640);
  expect(await pay()).toContain('Paid at 2');

  await button('Browser').click();
  await density().toBe(1);
  await density({ tab }).toBe(1);
  expect(await pay()).toContain('Paid at 1');
  await button('Browser').click();
  await density().toBe(2);
  await agent.call('activate_tab', { id: tab });
  await density().toBe(2);
  await expect.poll(() => view.locator('canvas').evaluate((canvas: HTMLCanvasElement) => canvas.width)).toBe(1280);
  expect(await pay()).toContain('Paid at 2');
});
