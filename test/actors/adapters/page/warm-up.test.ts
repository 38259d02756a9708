import { expect, test } from 'vitest';
import { hasAskedForListeners } from '../../../../actors/adapters/page/frames/listeners.ts';
import { useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

async function warmedUp(html) {
  const tab = await browser.load(html);
  const world = await tab.page.tab.frames.main.world();
  await expect.poll(() => hasAskedForListeners(world)).toBe(true);
  return tab;
}

test('the first snapshot is of the page as it is, and not as it was when it was warmed up', async () => {
  const tab = await warmedUp(`<div id="was">Was</div><div id="now">Now</div><div id="card" style="height: 40px"></div>
    <script>was.onclick = () => {}</script>`);
  await tab.page.tab.session.send('Runtime.evaluate', {
    expression: `was.onclick = null; now.onclick = () => {}; now.textContent = 'Now this';
      card.attachShadow({ mode: 'closed' }).innerHTML = '<button>Inside</button>'`,
  });
  expect(await tab.outline()).toBe('text "Was"\nclickable "Now this" @\nbutton "Inside" @');
});

test('the page sees nothing of the helpers that wait in it', async () => {
  const tab = await warmedUp('<p>Text</p>');
  const seen = await tab.page.tab.session.send('Runtime.evaluate', {
    expression: `typeof script + typeof globalThis[Symbol.for('helpers')]`,
  });
  expect(seen.result.value).toBe('undefinedundefined');
});

test("a framework's handlers are looked up again for each snapshot", async () => {
  const tab = await warmedUp(`<div id="root"><div id="was">Was</div><div id="now">Now</div></div><script>
    for (let n = 0; n < 30; n += 1) root.addEventListener('type' + n, () => {});
    was.__reactProps$x = { onClick() {} }</script>`);
  expect(await tab.outline()).toBe('clickable "Was" @\ntext "Now"');
  await tab.run('evaluate', { expression: 'now.__reactProps$x = was.__reactProps$x, was.__reactProps$x = {}' });
  expect(await tab.outline()).toBe('text "Was"\nclickable "Now" @');
});
