import { describe, expect, test } from 'vitest';
import { bare, stopDriverClocks, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

describe('a closed shadow root', () => {
  const page = `<x-card>Slotted</x-card><div id="plain"></div><script>
    customElements.define('x-card', class extends HTMLElement {
      constructor() {
        super();
        this.attachShadow({ mode: 'closed' }).innerHTML =
          '<label>Code <input></label><button onclick="document.title = this.previousSibling.control.value"><slot></slot></button>';
      }
    });
    const outer = plain.attachShadow({ mode: 'closed' });
    outer.innerHTML = '<div></div>';
    outer.firstChild.attachShadow({ mode: 'closed' }).innerHTML = '<p>Deep</p>';
  </script>`;

  test('is in the snapshot, and its controls can be used', async () => {
    const tab = await browser.open(page);
    expect(await tab.outline()).toBe('textbox "Code" @\nbutton "Slotted" @\ntext "Deep"');
    await tab.fill(await tab.ref('Code'), '42');
    expect(bare(await tab.click(await tab.ref('Slotted')))).toBe('Clicked button "Slotted" @.\nTitle: "42"');
  });

  test('is in the text', async () => {
    expect(await (await browser.open(page)).run('get_text')).toContain('Deep');
  });

  test('is found on an element that had none at an earlier look', async () => {
    const tab = await browser.open('<p>Pay</p><div id="slot" style="height: 60px"></div>');
    expect(await tab.outline()).toBe('text "Pay"');
    await tab.run('evaluate', { expression: `void (slot.attachShadow({ mode: 'closed' }).innerHTML = 'Verified')` });
    await tab.run('wait_for', { text: 'Verified' });
    expect(await tab.outline()).toBe('text "Pay"\ntext "Verified"');
  });
});

describe('a button that does not stay under the press', () => {
  test('is still clicked when leaving a field shows a message above it', async () => {
    const tab = await browser.open(`<input onblur="note.hidden = false">
      <p id="note" hidden style="height: 80px">Too short</p><button onclick="document.title += 'x'">Send</button>`);
    await tab.fill('input', 'a');
    await tab.click('button');
    expect(await tab.title()).toBe('x');
  });

  test.each([
    ['says that it is expanded', `this.ariaExpanded = true`],
    ['shows a menu', 'menu.hidden = false'],
  ])('has had its click if it %s on the press, and locks the page', async (_, open) => {
    const tab =
      await browser.open(`<button onpointerdown="${open}; document.body.style.pointerEvents = 'none'">Actions</button>
      <div id="menu" role="menu" hidden>Rename</div>`);
    expect(await tab.click('button')).not.toContain('missed');
  });

  test('is not said to have had a whole click when something covers it', async () => {
    const tab = await browser.open(`<button onmousedown="cover.hidden = false">Send</button>
      <div id="cover" hidden style="position: fixed; inset: 0"></div>`);
    expect(await tab.click('button')).toContain('the release missed it');
  });
});

test('a field in a shadow root has its validation message reported', async () => {
  const tab =
    await browser.open(`<p id="host"></p><button onclick="host.shadowRoot.firstChild.reportValidity()">Send</button>
    <script>
      host.attachShadow({ mode: 'open' }).innerHTML = '<input aria-label="Name">';
      host.shadowRoot.firstChild.setCustomValidity('A name is needed');
    </script>`);
  expect(await tab.click('button')).toContain('The form refused textbox "Name": "A name is needed"');
});

test('a value never lands in another field that took the focus', async () => {
  const tab = await browser.open(`<input id="a" aria-label="PIN"><input id="b" aria-label="Search"><script>
    a.onfocus = () => scheduler.postTask(() => b.focus(), { priority: 'user-blocking' });
  </script>`);
  await tab.fill('#a', '1234').catch(({ message }) => expect(message).toMatch(/passes the focus to textbox "Search"/));
  expect(await tab.evaluate('b.value')).toBe('');
});

describe('upload', () => {
  async function withFile(page) {
    const tab = await browser.open(page);
    tab.files.stored.set('a.txt', 'hello');
    return tab;
  }

  test('drops files on a zone that has no input', async () => {
    const tab = await withFile(`<div ondragover="event.preventDefault()"
      ondrop="event.preventDefault(); event.dataTransfer.files[0].text().then((text) => (document.title = text))">Drop</div>`);
    expect(await tab.run('upload', { selector: 'div', paths: ['a.txt'] })).toMatch(/^Dropped "a.txt" on/);
    await expect.poll(tab.title).toBe('hello');
  });

  test('finds the one input inside a wrapper', async () => {
    const tab = await withFile(
      `<div>CV <input type="file" hidden onchange="document.title = this.files[0].name"></div>`,
    );
    await tab.run('upload', { selector: 'div', paths: ['a.txt'] });
    expect(await tab.title()).toBe('a.txt');
  });
});

test('the areas of an image map are links', async () => {
  const tab = await browser.open(`<div style="height: 2000px"></div>
    <img usemap="#m" width="200" height="200" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
    <map name="m"><area coords="0,0,30,30" href="#north" alt="North"><area shape="circle" coords="150,150,9" href="#south" alt="South"></map>`);
  expect(await tab.outline()).toBe('link "North" @\nlink "South" @\nimg no-alt');
  expect(await tab.click(await tab.ref('South'))).toContain('/#south');
});

test('a lazy frame has a ref by which to scroll to it', async () => {
  const tab = await browser.open({
    '/': '<div style="height: 20000px"></div><iframe loading="lazy" title="Map" src="/frame"></iframe>',
    '/frame': '<button>Zoom</button>',
  });
  expect(await tab.outline()).toBe('iframe "Map" @ unloaded');
  await tab.run('scroll', { selector: await tab.ref('Map') });
  await expect.poll(tab.outline).toBe('iframe "Map"\n  button "Zoom" @');
});

test('a snapshot has struck-out text, words that a style draws, and actions that markup declares', async () => {
  const tab = await browser.open(`<style>.x::before { content: "Close" }</style>
    <p><del>10</del> 8</p><div class="x" onclick="void 0"></div><div data-action="save">Save</div>`);
  expect(await tab.outline()).toMatch(/^deletion "10"\ntext "8"\nclickable "Close" @ .*\nclickable "Save" @$/);
});

test('fields named after the methods of a form do not break it', async () => {
  const fields = ['matches', 'closest', 'children', 'parentElement'].map(
    (name) => `<input type="hidden" name="${name}">`,
  );
  const tab = await browser.open(`<form onsubmit="return false">${fields.join('')}<button>Go</button></form>`);
  expect(await tab.outline()).toBe('form\n  button "Go" @');
  expect(await tab.click('form button')).toMatch(/^Clicked/);
});

test('a navigation waits for an app that a timer draws', async () => {
  const tab = await browser.open({
    '/': 'Start',
    '/app': `<div id="app"></div><script>onload = () => setTimeout(() => (app.innerHTML = '<h1>Ready</h1>'), 150)</script>`,
  });
  await stopDriverClocks(tab);
  await tab.run('navigate', { url: `${tab.site.url}/app` });
  expect(await tab.outline()).toBe('heading "Ready" level=1');
});

test('each item of a list that is sorted by dragging has a ref', async () => {
  const tab = await browser.open(`<ul onpointerdown="void 0" ondragover="void 0"><li>One<li>Two</ul>`);
  expect(await tab.outline()).toMatch(
    /^list.* @ dropzone.*\n {2}listitem "One" @ draggable\n {2}listitem "Two" @ draggable$/,
  );
});

test('an editor that draws its own text is filled and typed into', async () => {
  const tab = await browser.open(`<div id="editor" style="position: relative">
    <div style="position: relative; overflow: hidden; height: 0"><textarea style="position: absolute"></textarea></div>
    <pre style="position: relative; height: 200px; margin: 0">old</pre></div><script>
      const [keys, shown] = document.querySelectorAll('textarea, pre');
      let hasAll = false;
      keys.onkeydown = ({ key, ctrlKey }) => {
        if (key === 'Backspace' && hasAll) shown.textContent = '';
        hasAll = key === 'a' && ctrlKey;
      };
      keys.oninput = () => { shown.textContent += keys.value; keys.value = ''; };
    </script>`);
  expect(await tab.fill('#editor', 'new')).toContain('~ text "new"');
  expect(await tab.run('type', { selector: '#editor', text: 'er' })).toContain('~ text "newer"');
  expect(await tab.run('type', { selector: '#editor', text: 'x', clear: true })).toContain('~ text "x"');
});

test.each([
  [
    'a class',
    `<p class="off" onclick="this.className = 'on'"><b>Like</b></p>`,
    1,
    'gained the class "on".\nThe p lost',
  ],
  ['selected text', '<p>Some words</p>', 3, 'The selected text is "Some words".'],
  ['a canvas', '<p style="width: fit-content"><canvas></canvas></p>', 1, 'only in browser_screenshot'],
])('a click that changes no line tells of %s', async (_, page, count, trace) => {
  expect(await (await browser.open(page)).click('p', { count })).toContain(trace);
});

test('a drag stays over its target until a list has stopped sliding', async () => {
  const tab = await browser.open(`<ul id="list"><li draggable="true">A<li>B<li>C<li>D</ul><script>
    const held = list.firstChild;
    list.ondragover = ({ target }) => {
      if (target.parentNode !== list || target === held || document.getAnimations().length) return;
      target.after(held);
      target.animate({ opacity: [0.5, 1] }, 400);
    };
  </script>`);
  await tab.run('drag', { from: 'li', to: 'li:last-child' });
  expect(await tab.evaluate('list.textContent')).toBe('BCDA');
});

test('a click finds the gap between a tall header and a tall footer', async () => {
  const tab = await browser.open(`<header style="position: sticky; top: 0; height: 280px"></header>
    <button style="margin: 2000px 0" onclick="document.title = 'hit'">Go</button>
    <footer style="position: fixed; inset: 340px 0 0"></footer>`);
  expect(await tab.click('button')).toContain('Title: "hit"');
});

test('typing keeps pace with a field whose value comes back from a timer', async () => {
  const tab = await browser.open(`<input id="field"><script>
    let state = '';
    field.oninput = () => {
      const { value } = field;
      field.value = state;
      setTimeout(() => (field.value = state = value));
    };
  </script>`);
  expect(await tab.run('type', { selector: 'input', text: 'hello world' })).toContain('value="hello world"');
});

describe('going back', () => {
  test('in a frame says so', async () => {
    const tab = await browser.load({
      '/': '<iframe src="/one"></iframe>',
      '/one': '<a href="/two">On</a>',
      '/two': 'Two',
    });
    await tab.click('a');
    await tab.run('wait_for', { text: 'Two' });
    expect(await tab.run('back')).toContain(`Went back in a frame, which now shows ${tab.site.url}/one.`);
  });

  test('works in an app that intercepts its navigations', async () => {
    const tab = await browser.open(
      `<a href="/two">On</a><script>navigation.onnavigate = (event) => event.intercept()</script>`,
    );
    await tab.click('a');
    expect(await tab.run('back')).toContain(`Went back.\nURL: ${tab.site.url}/\n`);
  });
});
