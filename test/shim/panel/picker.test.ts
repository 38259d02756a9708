import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../../protocol/result.ts';
import { scratchFolder } from '../../support/files.ts';
import { atPanel, newWorkspace } from '../../support/person.ts';

const selectorIn = (answer: string) => /^selector: (.+)$/m.exec(answer)[1];

test('what is pointed at is highlighted, and its selector works in a shadow root of a cross-site frame, on a high-DPI screen', async () => {
  const { person, agent, sees, onScreen } = await atPanel(
    {
      '/': '<body style="margin: 0"><iframe src="{{other}}/frame" style="border: 0; margin-top: 200px"></iframe>',
      '/frame': `<body style="margin: 0"><div><template shadowrootmode="open">
      <style>button { display: block; width: 100px; height: 50px }</style>
      <button class="buy">One</button><button class="buy" onclick="this.textContent = 'Bought'">Two</button>`,
    },
    { screen: { deviceScaleFactor: 2 } },
  );
  await agent.call('wait_for', { text: 'Two' });
  const point = await onScreen(50, 275);
  const picked = agent.result('pick_element', { prompt: 'Which button?' });
  await sees('Click an element');
  await sees('Which button?');
  await person.mouse.move(...point);
  await sees('button.buy 100 × 50');
  expect(await person.locator('.candidate').boundingBox()).toEqual({
    x: point[0] - 50,
    y: point[1] - 25,
    width: 100,
    height: 50,
  });
  await person.mouse.click(...point);

  const answer = await picked;
  expect(textOf(answer)).toContain('text: "Two"');
  expect(answer.content.map(({ type }) => type)).toEqual(['text', 'image']);
  const selector = selectorIn(textOf(answer));
  expect(await agent.call('get_text', { selector })).toBe('Two');
  expect(await agent.call('click', { selector })).toContain('Bought');
});

test('it names the component and source file in a Vite and React dev build', async () => {
  const root = fileURLToPath(new URL('../../actors/adapters/page/shop', import.meta.url));
  const options = {
    root,
    cacheDir: scratchFolder(),
    configFile: false,
    logLevel: 'silent',
    plugins: [react()],
  } as const;
  const vite = await (await createServer({ ...options, server: { host: '127.0.0.1', port: 0 } })).listen();
  onTestFinished(() => vite.close());
  const { person, agent, sees, middleOf } = await atPanel({ '/': 'Page' });
  await agent.goto(vite.resolvedUrls.local[0]);
  await agent.call('wait_for', { selector: '[role=combobox]' });
  const point = await middleOf('[role=combobox]');
  const picked = agent.call('pick_element');
  await sees('Click an element');
  await person.mouse.click(...point);
  expect(await picked).toContain('component: Combobox (React)');
  expect(await picked).toMatch(/^source: src\/Combobox\.jsx:\d+$/m);
});

test('behind a closed panel the globe asks for attention, and Escape ends the pick', async () => {
  const { person, agent, view, button, sees } = await atPanel({ '/': 'Page' });
  await button('Browser').click();
  await view.waitFor({ state: 'hidden' });
  const picked = agent.result('pick_element');
  await expect.poll(() => button('Browser').getAttribute('title')).toContain('waiting for you');
  expect(await view.isVisible()).toBe(false);
  await button('Browser').click();
  await sees('Click an element');
  await person.keyboard.press('Escape');
  expect(textOf(await picked)).toMatch(/^PICK_CANCELLED: The person pressed Escape/);
});

test('with no viewer, the answer says how to open one', async () => {
  const { agent } = await newWorkspace({ timings: { pickMs: 50 } });
  await expect(agent.call('pick_element')).rejects.toThrow(/^PICK_CANCELLED: .*porthole open/);
});
