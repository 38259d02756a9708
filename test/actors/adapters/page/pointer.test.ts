import { describe, expect, test } from 'vitest';
import { bare, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const MARK = `onclick="document.title = event.isTrusted ? 'pressed' : 'scripted'"`;
const BRIEFLY = { timeout: 100 };

describe('a click reaches', () => {
  test.each([
    [
      'a button far down a scroll box',
      `<div style="height: 99px; overflow: auto"><p style="height: 3000px"></p><button id="it" ${MARK}>Go</button></div>`,
    ],
    [
      'a button under a fixed bar',
      `<p style="height: 690px; margin: 0"></p><button id="it" ${MARK}>Go</button><p style="height: 900px"></p><div style="position: fixed; inset: 300px 0 0"></div>`,
    ],
    ['a hidden checkbox, by its label', `<label><input id="it" type="checkbox" hidden ${MARK}>Agree</label>`],
    [
      'a link that wraps over two lines',
      `<p style="width: 200px">Some words that come first <a id="it" ${MARK}>and a link</a> and more`,
    ],
    ['a button in a shadow root', `<p><template shadowrootmode="open"><button id="it" ${MARK}>Go</button></template>`],
    [
      'a button that is half covered',
      `<button id="it" style="width: 200px" ${MARK}>Go</button><div style="position: fixed; inset: 0; width: 130px"></div>`,
    ],
    [
      'a ring, not its hole',
      `<svg><circle id="it" cx="60" cy="60" r="50" fill="none" stroke="red" stroke-width="3" ${MARK}/></svg>`,
    ],
    [
      'a card, not the button in its middle',
      `<div id="it" style="width: 120px; padding: 40px" ${MARK}><button style="width: 100%" onclick="event.stopPropagation()">Delete</button></div>`,
    ],
    [
      'a button that pulses for ever',
      `<style>@keyframes pulse { to { scale: 1.2 } }</style><button id="it" style="animation: pulse 1s infinite" ${MARK}>Go</button>`,
    ],
  ])('%s', async (_, page) => {
    const tab = await browser.open(page);
    await tab.click('#it');
    expect(await tab.title()).toBe('pressed');
  });

  test('a button in a scaled, scrolled, cross-site frame', async () => {
    const tab = await browser.load({
      '/': '<p style="height: 2000px"></p><iframe src="{{other}}/frame" style="scale: 0.5; border: 20px solid; rotate: 10deg"></iframe>',
      '/frame': `<p style="height: 900px"></p><button onclick="this.textContent = 'Done'">Go</button>`,
    });
    expect(await tab.click('button')).toContain('~ button "Done"');
  });

  test.each(['requestAnimationFrame(step)', 'setTimeout(step, 20)'])(
    'a button that %s slides in, at rest',
    async (next) => {
      const tab =
        await browser.open(`<button id="it" style="position: absolute; width: 600px" onclick="document.title = x">Go</button>
      <script>let x = 0; function step() { it.style.left = (x += 5) + 'px'; if (x < 150) ${next} } step()</script>`);
      await tab.click('#it');
      expect(await tab.title()).toBe('150');
    },
  );

  test('the first visible match, and says that there were more', async () => {
    const tab = await browser.open(`<button hidden>A</button><button ${MARK}>B</button><button>C</button>`);
    expect(await tab.click('button')).toMatch(/^Clicked button "B".*\nThe selector has 3 matches/);
  });

  test('a point', async () => {
    const tab = await browser.open(
      `<body style="margin: 0"><canvas onclick="document.title = [event.offsetX, event.offsetY]">`,
    );
    await tab.run('click', { x: 30, y: 40 });
    expect(await tab.title()).toBe('30,40');
  });

  test('the page with its button, count and modifiers', async () => {
    const tab = await browser.open(`<p ondblclick="document.title += 'double ' + event.shiftKey"
      oncontextmenu="document.title += ', menu'; return false">Go`);
    await tab.click('p', { count: 2, modifiers: ['shift'] });
    await tab.click('p', { button: 'right' });
    expect(await tab.title()).toBe('double true, menu');
  });

  test('an option of a drop-down, by choosing it', async () => {
    const tab = await browser.open('<select onchange="document.title = value"><option>A<option id="it">B</select>');
    await tab.click('#it');
    expect(await tab.title()).toBe('B');
  });
});

describe('a click waits', () => {
  test('until the button is there and enabled', async () => {
    const tab = await browser.open('<p>Loading');
    const clicking = tab.click('#it');
    await tab.evaluate(`document.body.innerHTML = \`<button id="it" disabled ${MARK}>Go</button>\``);
    await tab.evaluate('it.disabled = false');
    await clicking;
    expect(await tab.title()).toBe('pressed');
  });

  test('until the button has stopped sliding', async () => {
    const tab = await browser.open(
      '<button id="it" style="position: absolute" onclick="document.title = slide.playState">Go</button>',
    );
    await tab.evaluate(
      `void (window.slide = it.animate({ left: ['0', '300px'] }, { duration: 500, fill: 'forwards' }))`,
    );
    await tab.click('#it');
    expect(await tab.title()).toBe('finished');
  });
});

describe('a click presses nothing, and names the obstacle, when the button', () => {
  test.each([
    [
      'is covered',
      '',
      '<div role="dialog" aria-label="Cookies" style="position: fixed; inset: 0"><p>Hi</div>',
      'is covered by dialog "Cookies" @e',
    ],
    [
      'is behind a modal dialog',
      '',
      '<dialog id="d">Sure?</dialog><script>d.showModal()</script>',
      'is covered by dialog "Sure?"',
    ],
    ['is disabled', 'disabled', '', 'is disabled'],
    ['is said to be disabled', 'aria-disabled="true"', '', 'is disabled'],
    ['is hidden', 'hidden', '', 'is not visible'],
    ['takes no pointer', 'style="pointer-events: none"', '', 'pointer-events: none'],
    ['lies off the page', 'style="position: fixed; left: -500px"', '', 'cannot be scrolled into view'],
    [
      'is covered as the pointer comes',
      'onpointermove="c.hidden = false"',
      `<div id="c" hidden style="position: fixed; inset: 0" ${MARK}></div>`,
      'covered',
    ],
  ])('%s', async (_, attributes, rest, obstacle) => {
    const tab = await browser.open(`<button id="it" ${attributes} ${MARK}>Go</button>${rest}`);
    const error = await tab.click('#it', BRIEFLY).catch(({ message }) => message);
    expect(error).toMatch(/^ELEMENT_NOT_ACTIONABLE: button "Go"/);
    expect(error).toContain(obstacle);
    expect(await tab.title()).toBe('');
  });

  test('is in a frame that is covered', async () => {
    const tab = await browser.load(
      `<iframe srcdoc="<button>Go</button>"></iframe><div style="position: fixed; inset: 0">Wait</div>`,
    );
    await expect(tab.click(await tab.ref('Go'), BRIEFLY)).rejects.toThrow('is covered by div "Wait"');
  });
});

test.each([
  [{ selector: '#none', ...BRIEFLY }, /^ELEMENT_NOT_FOUND/],
  [{ selector: '//button' }, /^INVALID_ARGUMENT: .* is not a ref, a name or a CSS selector/],
  [{ x: 5 }, /^INVALID_ARGUMENT: Give either/],
  [{ x: 5, y: 9_000 }, /^INVALID_ARGUMENT: .* outside the 1280x720 viewport/],
  [{ selector: 'p', modifiers: ['Hyper'] }, /^INVALID_ARGUMENT: .* is not a modifier/],
])('a click with %j is refused', async (args, error) => {
  await expect((await browser.open('<p>Go')).run('click', args)).rejects.toThrow(error);
});

test('a cancelled click never happens later', async () => {
  const tab = await browser.open(`<button id="it" disabled ${MARK}>Go</button>`);
  const cancel = new AbortController();
  const clicking = tab.run('click', { selector: '#it' }, cancel.signal);
  await tab.outline();
  cancel.abort(new Error('cancelled'));
  await expect(clicking).rejects.toThrow('cancelled');
  await tab.evaluate('it.disabled = false');
  await tab.run('hover', { selector: '#it' });
  expect(await tab.title()).toBe('');
});

test('a hover reports the menu that only a style shows, and the menu can be used', async () => {
  const tab = await browser.open(
    `<style>nav:not(:hover) a { display: none }</style><nav><b>Account</b><a href="#" ${MARK}>Leave</a></nav>`,
  );
  expect(bare(await tab.run('hover', { selector: 'b' }))).toContain('+ link "Leave" @');
  await tab.click('a');
  expect(await tab.title()).toBe('pressed');
});

test('a hover at a point moves the pointer there', async () => {
  const tab = await browser.open('<canvas onmousemove="document.title = [event.clientX, event.clientY]">');
  expect(await tab.run('hover', { x: 30, y: 40 })).toMatch(/^Hovered at 30,40, over canvas/);
  expect(await tab.title()).toBe('30,40');
});

describe('a drag', () => {
  test('carries the data of an HTML drag to a zone far below', async () => {
    const tab =
      await browser.open(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'task 7')">Task</p>
      <div style="margin-top: 2000px" ondragover="return false" ondrop="document.title = event.dataTransfer.getData('text'); return false">Done</div>`);
    await tab.run('drag', { from: 'p', to: 'div' });
    expect(await tab.title()).toBe('task 7');
  });

  test('between points draws a straight stroke', async () => {
    const tab = await browser.open(
      `<script>const points = []; onpointermove = ({ buttons, x, y }) => buttons && points.push([x, y]);</script>`,
    );
    await tab.run('drag', { from: '50,50', to: '170,50' });
    const points = await tab.evaluate('points');
    expect(points.at(-1)).toEqual([170, 50]);
    expect(points.filter(([x, y]) => x < 50 || y !== 50)).toEqual([]);
  });

  test('passes the middle of its target, though a placeholder has shifted the list', async () => {
    const tab = await browser.open(`<ul id="list"><li>A<li>B<li>C</ul>
      <script>
        let held;
        onpointerdown = ({ target }) => {
          (held = target).before(Object.assign(document.createElement('li'), { hidden: true }));
          return false;
        };
        onpointerup = ({ target, y }) => {
          const { top, height } = target.getBoundingClientRect();
          if (y > top + height / 2) target.after(held);
        };
      </script>`);
    expect(await tab.run('drag', { from: 'li', to: 'li:nth-child(3)' })).toContain('> listitem "A"');
    expect(await tab.evaluate('list.innerText')).toBe('B\nC\nA');
  });

  test('picks nothing up if there is nowhere to put it', async () => {
    const tab = await browser.open('<p onpointerdown="document.title = 1">Task');
    await expect(tab.run('drag', { from: 'p', to: '#none', ...BRIEFLY })).rejects.toThrow(/^ELEMENT_NOT_FOUND/);
    expect(await tab.title()).toBe('');
  });
});

describe('a scroll', () => {
  test('gives the position reached, and says when it could go no further', async () => {
    const tab = await browser.open('<body style="margin: 0; height: 1720px">');
    expect(await tab.run('scroll', { amount: 300 })).toBe('Scrolled the page to y=300 of 1000.');
    await tab.run('scroll', { direction: 'bottom' });
    expect(await tab.run('scroll')).toBe('Did not scroll: the page stays at y=1000 of 1000 (the bottom).');
  });

  test('moves the main panel of a page that itself stays still, and reports what that loads', async () => {
    const tab = await browser.open(`<main style="height: 200px; overflow: auto" onscroll="more.hidden = false">
      <p style="height: 900px"></p><p id="more" hidden>Older posts</p></main>`);
    expect(await tab.run('scroll', { amount: 50 })).toMatch(/^Scrolled main .* y=50 [^]*Older posts/);
  });

  test('with only a selector brings it into view', async () => {
    const tab = await browser.open('<p style="margin: 3000px 0">Far');
    expect(await tab.run('scroll', { selector: 'p' })).toContain('is in view');
    expect(await tab.evaluate('scrollY')).toBeGreaterThan(2_000);
  });

  const LONG = '<p style="height: 3000px">Long</p>';
  const BACKDROP = 'position: fixed; inset: 0; background: #0008';

  test.each([
    ['a dialog', `<dialog id="it" style="height: 200px">${LONG}</dialog><script>it.showModal()</script>`],
    [
      'the body of a modal',
      `<div style="${BACKDROP}"><div role="dialog"><div id="it" style="height: 200px; overflow: auto">${LONG}</div></div></div>`,
    ],
    [
      'the backdrop of a tall modal',
      `<div id="it" style="${BACKDROP}; overflow: auto"><div role="dialog" style="width: 300px; margin: auto">${LONG}</div></div>`,
    ],
  ])('moves %s, and not the page behind it', async (_, modal) => {
    const tab = await browser.open(LONG + modal);
    await tab.run('scroll', { amount: 100 });
    expect(await tab.evaluate('[it.scrollTop, scrollY]')).toEqual([100, 0]);
  });

  test('leaves the page behind a short modal where it is', async () => {
    const tab = await browser.open(`${LONG}<dialog id="it">Sure?</dialog><script>it.showModal()</script>`);
    expect(await tab.run('scroll')).toMatch(/^Did not scroll: dialog/);
    expect(await tab.evaluate('scrollY')).toBe(0);
  });

  test.each([
    { x: 50, y: 50 },
    { selector: '#map', direction: 'down' },
  ])('turns the wheel over a map in a page that scrolls: %j', async (args) => {
    const tab = await browser.open(
      `<canvas id="map" onwheel="document.title = event.deltaY; return false"></canvas>${LONG}`,
    );
    await tab.run('scroll', { ...args, amount: 120 });
    expect(await tab.evaluate('[document.title, scrollY]')).toEqual(['120', 0]);
  });

  test('at a point says what the wheel moved', async () => {
    const tab = await browser.open(LONG);
    expect(await tab.run('scroll', { x: 50, y: 50, amount: 120 })).toContain('Scrolled the page to y=120');
  });

  test('at a point goes to the very bottom, and says what moved in a frame', async () => {
    const tab = await browser.load({ '/': '<iframe src="/long"></iframe>', '/long': LONG });
    const reply = await tab.run('scroll', { x: 50, y: 50, direction: 'bottom' });
    const inFrame = 'const { scrollY, innerHeight, document } = frames[0]';
    const [y, left] = await tab.evaluate(
      `{ ${inFrame}; [scrollY, document.documentElement.scrollHeight - scrollY - innerHeight] }`,
    );
    expect(left).toBe(0);
    expect(reply).toContain(`Scrolled the frame to y=${y}`);
  });

  test('turns the wheel over something that has no scroll bar', async () => {
    const tab = await browser.open('<canvas onwheel="document.title = event.deltaY">');
    await tab.run('scroll', { selector: 'canvas', direction: 'up', amount: 120 });
    expect(await tab.title()).toBe('-120');
  });
});
