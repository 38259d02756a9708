import { describe, expect, test } from 'vitest';
import { drive, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const PHONE = '<meta name="viewport" content="width=device-width, initial-scale=1">';

async function openOn(settings, pages) {
  const tab = await browser.open(pages);
  await tab.run('emulate', settings);
  await tab.run('reload');
  return tab;
}

const onPhone = (page) => openOn({ device: 'Pixel 7' }, page);

describe('on a phone', () => {
  const BUTTON = `<button onpointerdown="seen.push(event.pointerType)" ontouchend="seen.push('touchend')"
    onclick="textContent = 'Liked'" style="width: 200px; height: 200px">Like</button><script>seen = []</script>`;

  test.each([
    ['a page made for it', PHONE, { selector: 'button' }],
    ['a page that it shrinks', '<p style="height: 900px"></p>', { selector: 'button' }],
    ['a point', PHONE, { x: 50, y: 50 }],
  ])('a click is a tap, and its effect is reported: %s', async (_, head, args) => {
    const tab = await onPhone(head + BUTTON);
    expect(await tab.run('click', args)).toContain('Liked');
    expect(await tab.evaluate('seen')).toEqual(['touch', 'touchend']);
  });

  test('a click reaches a cross-site frame', async () => {
    const tab = await onPhone({
      '/': `${PHONE}<p style="height: 2000px"></p><iframe src="{{other}}/inner"></iframe>`,
      '/inner': BUTTON,
    });
    expect(await tab.click('button')).toContain('Liked');
  });

  test('a drag is a swipe', async () => {
    const tab = await onPhone(`${PHONE}<div style="height: 200px; touch-action: none"
      ontouchstart="from = event.touches[0].clientX" ontouchend="document.title = event.changedTouches[0].clientX - from"></div>`);
    await tab.run('drag', { from: '300,100', to: '100,100' });
    expect(await tab.title()).toBe('-200');
  });
});

test.each([
  ['Pixel 7', 'Android'],
  ['iPhone 15', 'iOS'],
])('%s sends its client hints', async (device, platform) => {
  let headers;
  const page = (request, response) => {
    ({ headers } = request);
    response.end('Hello');
  };
  const tab = await openOn({ device }, { '/': page });
  expect(headers).toMatchObject({ 'sec-ch-ua-mobile': '?1', 'sec-ch-ua-platform': `"${platform}"` });
  expect(await tab.evaluate('navigator.userAgentData.toJSON()')).toMatchObject({ mobile: true, platform });
});

test.each([
  ['a link', '<a href="/pay" target="_blank">Pay</a>'],
  ['a script', `<a onclick="window.open('/pay')">Pay</a>`],
  ['a script, on another site', `<a onclick="window.open('{{other}}/pay', '', 'width=500')">Pay</a>`],
])("a pop-up that %s opens has its opener's settings from its first request", async (_, opener) => {
  let headers;
  const pay = (request, response) => {
    headers = request.headers;
    response.writeHead(200, { 'content-type': 'text/html' }).end(`${PHONE}<p>Payment</p><script>
      first = [screen.width, navigator.maxTouchPoints > 0, navigator.language, matchMedia('(prefers-color-scheme: dark)').matches]
    </script>`);
  };
  const settings = { device: 'Pixel 7', locale: 'de-DE', colorScheme: 'dark' };
  const tab = await openOn(settings, { '/': PHONE + opener, '/pay': pay });
  await tab.click('a');
  const popup = drive([...browser.tabs].at(-1));
  await popup.run('wait_for', { text: 'Payment' });
  expect(headers).toMatchObject({
    'user-agent': expect.stringContaining('Android'),
    'accept-language': expect.stringMatching(/^de-DE/),
    'sec-ch-ua-mobile': '?1',
  });
  expect(await popup.evaluate('[innerWidth, ...first]')).toEqual([412, 412, true, 'de-DE', true]);
});
