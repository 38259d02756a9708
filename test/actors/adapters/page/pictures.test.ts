import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { bare, reply, sizeOf, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const [RED, GREEN, BLUE, WHITE] = ['255,0,0', '0,255,0', '0,0,255', '255,255,255'];
const PHONE = '<meta name="viewport" content="width=device-width, initial-scale=1">';
const BARE = '<style>body { margin: 0 }</style>';

const block = (height, colour = 'white', more = '') =>
  `<div style="height: ${height}px; background: ${colour}; ${more}"></div>`;

/** A screenshot's size and notes, and the colours at some points of it. */
async function shoot(tab, args, ...points) {
  const blocks = await tab.blocks('screenshot', args);
  const [image] = blocks;
  const colours = [];
  for (const [x, y] of points) colours.push(await tab.pixel(image, x, y));
  return { size: sizeOf(image), colours, notes: bare(blocks.at(-1).text ?? '') };
}

describe('a full page', () => {
  test.each(['column', 'column-reverse'])(
    'that scrolls in a %s panel has all of it, and its footer',
    async (direction) => {
      const parts = [
        block(100, 'red', 'flex: none'),
        block(1300, 'white', 'flex: none'),
        block(100, 'lime', 'flex: none'),
      ];
      const tab = await browser.open(`${BARE}<h1 style="height: 60px; margin: 0">Shop</h1>
      <main style="height: 620px; margin-left: 200px; overflow: auto; display: flex; flex-direction: ${direction}">
      ${(direction === 'column' ? parts : parts.reverse()).join('')}</main>${block(40, 'blue')}`);
      expect(await shoot(tab, { fullPage: true }, [600, 60], [600, 1559], [600, 1560])).toEqual({
        size: [1280, 1600],
        colours: [RED, GREEN, BLUE],
        notes: 'The page scrolls in main @, which is drawn at its full height.',
      });
    },
  );

  test('names a smaller panel that shows only a part', async () => {
    const tab = await browser.open(`<aside style="height: 200px; overflow: auto">${block(900)}</aside>`);
    expect((await shoot(tab, { fullPage: true })).notes).toMatch(/^complementary @ scrolls, and only its visible part/);
  });

  test('has what loads or renders only in view', async () => {
    const tab = await browser.open({
      '/': `${BARE}${block(1500)}<img id="lazy" width="50" height="50" style="display: block">
        <section style="content-visibility: auto; contain-intrinsic-height: 10px">${block(300, 'blue')}</section>
        <script>new IntersectionObserver(([entry]) => entry.isIntersecting && (lazy.src = '/a.svg')).observe(lazy)</script>`,
      '/a.svg': reply(200, '<svg xmlns="http://www.w3.org/2000/svg"><rect width="50" height="50" fill="lime"/></svg>', {
        'content-type': 'image/svg+xml',
      }),
    });
    expect((await shoot(tab, { fullPage: true }, [9, 1520], [9, 1849])).colours).toEqual([GREEN, BLUE]);
  });

  test.each(['fixed', 'sticky'])('shows a %s header once', async (position) => {
    const tab = await browser.open(BARE + block(50, 'red', `position: ${position}; top: 0; width: 100%`) + block(1900));
    expect((await shoot(tab, { fullPage: true }, [9, 9], [9, 730])).colours).toEqual([RED, WHITE]);
  });

  test('says that a page which draws on scroll events got none', async () => {
    const tab = await browser.open(`${block(1500)}<script>onscroll = () => {}</script>`);
    expect((await shoot(tab, { fullPage: true })).notes).toContain('The page got no scroll events');
  });

  test('has its secrets covered, and its refs drawn, on every screen', async () => {
    const tab = await browser.open(`${BARE}${block(1500)}
      <input aria-label="Card" autocomplete="cc-number" value="4000111122223333" style="display: block; height: 40px">`);
    const { colours, notes } = await shoot(tab, { fullPage: true, annotate: true }, [120, 1510]);
    expect(colours).toEqual(['89,99,110']);
    expect(notes).toMatch(/^Grey boxes.*\ntextbox "Card" @/);
  });
});

describe('an element', () => {
  const ARTICLE = `<article style="width: 300px">${block(500, 'lime')}${block(100, 'blue')}</article>`;

  test.each([
    ['a panel', `<div style="height: 250px; overflow: auto">${ARTICLE}</div>`],
    ['a cross-site frame', `${block(900)}<iframe src="{{other}}/inner" width="400" height="250"></iframe>`],
  ])('that is taller than %s is shown whole', async (_, holder) => {
    const tab = await browser.load({ '/': holder + block(400, 'red'), '/inner': ARTICLE });
    expect(await shoot(tab, { selector: 'article' }, [0, 0], [299, 499], [0, 500], [299, 599])).toEqual({
      size: [300, 600],
      colours: [GREEN, GREEN, BLUE, BLUE],
      notes: '',
    });
  });

  test('that is clipped for good says so, and shows nothing in its place', async () => {
    const tab = await browser.open(`<div style="height: 250px; overflow: clip">${ARTICLE}</div>${block(400, 'red')}`);
    expect(await shoot(tab, { selector: 'article' }, [9, 249], [9, 300])).toMatchObject({
      colours: [GREEN, '241,241,241'],
      notes: expect.stringContaining('is clipped'),
    });
  });

  test.each(['direction: rtl', 'writing-mode: vertical-rl'])('is found in a wide page with %s', async (style) => {
    const square = (id, right) => `<p id="${id}" style="position: absolute; top: 0; right: ${right}px; margin: 0;
      width: 50px; height: 50px; background: ${id}"></p>`;
    const tab = await browser.open(`<body style="${style}">${square('red', 0)}${square('blue', 2500)}`);
    expect((await shoot(tab, { selector: '#red' }, [0, 0], [49, 49])).colours).toEqual([RED, RED]);
    expect((await shoot(tab, { selector: '#blue' }, [0, 0], [49, 49])).colours).toEqual([BLUE, BLUE]);
  });
});

describe('a phone', () => {
  async function onPhone(page) {
    const tab = await browser.open({ '/': 'Home', '/page': page });
    await tab.run('emulate', { device: 'iPhone 15' });
    await tab.run('navigate', { url: `${tab.site.url}/page` });
    return tab;
  }

  test('keeps its touch styles in and after a full page', async () => {
    const tab = await onPhone(
      `${PHONE}<style>@media (pointer: coarse) { body { background: lime } }</style>${block(1500, 'none')}`,
    );
    expect((await shoot(tab, { fullPage: true }, [9, 1400], [388, 1200])).colours).toEqual([GREEN, GREEN]);
    expect(await tab.evaluate(`matchMedia('(pointer: coarse)').matches`)).toBe(true);
  });

  test('shows both ends of a wide right-to-left page', async () => {
    const ends = block(50, 'lime', 'width: 50px') + block(50, 'blue', 'width: 50px');
    const tab = await onPhone(
      `${PHONE}${BARE}<body dir="rtl"><div style="width: 900px; display: flex; justify-content: space-between">${ends}`,
    );
    expect((await shoot(tab, {}, [9, 9], [890, 9])).colours).toEqual([BLUE, GREEN]);
    expect((await shoot(tab, { selector: 'div div' }, [1, 1], [48, 48])).colours).toEqual([GREEN, GREEN]);
  });

  test.each([
    [PHONE, /^The page is 900 px wide, wider than the 393 px screen: article @ overflows/],
    ['', /The page is 980 px wide.*no viewport meta tag/],
  ])('says why a page with %j is wider than its screen', async (meta, note) => {
    const tab = await onPhone(`${meta}${BARE}<article style="width: 900px">${block(50, 'lime')}</article>`);
    expect(await shoot(tab, {}, [890, 9])).toMatchObject({ colours: [GREEN], notes: expect.stringMatching(note) });
  });
});

test.each([{ fullPage: true }, { selector: 'article' }, { selector: 'h1' }])(
  '%j changes nothing in the page',
  async (args) => {
    const tab =
      await browser.open(`<style>html { scroll-behavior: smooth }</style><h1 style="position: fixed">Top</h1>${block(1000)}
    <div id="panel" style="height: 200px; overflow: auto"><article>${block(500)}</article></div>`);
    await tab.evaluate(`scrollTo({ top: 70, behavior: 'instant' });
    panel.scrollTop = 30;
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    window.seen = [];
    for (const type of ['resize', 'scroll', 'scrollend']) addEventListener(type, () => seen.push(type), true);
    matchMedia('(min-width: 600px)').onchange = () => seen.push('media');
    new MutationObserver(() => seen.push('mutation')).observe(document, { subtree: true, attributes: true, childList: true })`);
    await tab.blocks('screenshot', args);
    expect(
      await tab.evaluate(`await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      [seen, scrollY, panel.scrollTop, document.getAnimations().length]`),
    ).toEqual([[], 70, 30, 0]);
  },
);

test("the panel's picture gets its new size even if the frames of a resize are lost", async () => {
  const tab = await browser.open('Static');
  const live = (await browser.pages.live()).page(tab.page);
  let width;
  onTestFinished(live.show({ picture: (picture) => (width = picture.width) }));
  await expect.poll(() => width).toBe(1280);
  const root = browser.pages.session;
  const route = root.route.bind(root);
  const sent = vi.spyOn(tab.page.tab.session, 'send');
  const hasRestarted = () => sent.mock.calls.some(([method]) => method === 'Page.startScreencast');
  const lossy = vi.spyOn(root, 'route').mockImplementation((id, method, params) => {
    if (method !== 'Page.screencastFrame' || hasRestarted()) route(id, method, params);
  });
  onTestFinished(() => lossy.mockRestore());
  live.fit({ width: 700, height: 500, density: 1 });
  await expect.poll(() => width).toBe(700);
});

test('a screenshot does not undo a resize that the panel makes meanwhile', async () => {
  const { page, run, evaluate } = await browser.open('Page');
  const { session, emulation } = page.tab;
  const send = session.send.bind(session);
  vi.spyOn(session, 'send').mockImplementation((method, params) => {
    const reply = send(method, params);
    if (method === 'Page.captureScreenshot') emulation.fit({ width: 700, height: 500, density: 1 }, 1);
    return reply;
  });
  await run('screenshot');
  await expect.poll(() => evaluate('innerWidth')).toBe(700);
});
