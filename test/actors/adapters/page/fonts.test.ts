import { expect, onTestFinished, test, vi } from 'vitest';
import { SCRIPTS } from '../../../../actors/adapters/programs/fonts.ts';
import { useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

/** A Han character so rare that the usual CJK fonts lack it. */
const RARE_HAN = '\u{3134A}';

async function screenshotOf(page, missingScripts) {
  const spy = vi.spyOn(browser.sidecar.traits.fonts, 'missingScripts').mockResolvedValue(missingScripts);
  onTestFinished(() => spy.mockRestore());
  return (await browser.open(page)).run('screenshot');
}

test('the installed fonts draw every script', async () => {
  expect(await browser.sidecar.traits.fonts.missingScripts()).toEqual([]);
  const sample = 'Ab 東京 汉字 あ ア 한 क ক ਕ ક କ க క ಕ ക ක ع ے א ก 🦊';
  expect(await screenshotOf(`<p>${sample}</p>`, SCRIPTS)).not.toContain('font');
});

test('a screenshot names the scripts whose text it shows as empty boxes', async () => {
  const page = `<div><template shadowrootmode="open"><p>東${RARE_HAN}</p></template></div>`;
  expect(await screenshotOf(page, ['Han', 'Thai'])).toMatch(/^The browser has no font for Han, so .* install$/);
});

test('hidden text is no reason to mention fonts', async () => {
  expect(await screenshotOf(`<title>${RARE_HAN}</title><p hidden>${RARE_HAN}</p>Hello`, ['Han'])).not.toContain('font');
});
