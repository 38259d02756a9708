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
