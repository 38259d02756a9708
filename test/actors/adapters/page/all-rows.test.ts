import { describe, expect, test } from 'vitest';
import { bare, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const numbered = (count, name = (n) => `Boat ${n}`) => Array.from({ length: count }, (_, n) => name(n));
const boats = (text) => text.match(/Boat \d+/g);

/** A list that draws what is in view. `row` is the source of a function from a row's number to its HTML. */
const list = ({ count = 120, row = '(n) => `Boat ${n}`', after = '' } = {}) => `
  <h1>Harbour</h1>
  <div id="list" style="height: 300px; overflow: auto"><div id="rows" style="position: relative"></div></div>
  <p>The end</p>
  <script>
    count = ${count};
    draw = () => {
      rows.style.height = count * 30 + 'px';
      const first = Math.floor(list.scrollTop / 30);
      rows.innerHTML = Array.from({ length: Math.min(12, count - first) }, (_, n) => first + n)
        .map((n) => '<div style="position: absolute; height: 30px; top: ' + n * 30 + 'px">' + (${row})(n) + '</div>')
        .reverse()
        .join('');
    };
    list.onscroll = draw;
    draw();
    ${after}
  </script>`;

/** Draws 8 of its rows and 3 of its 6 columns. */
const GRID = `
  <div role="grid" aria-label="Stock" aria-rowcount="41" aria-colcount="6">
    <div role="row" aria-rowindex="1" id="head"></div>
    <div id="view" style="height: 200px; width: 200px; overflow: auto">
      <div id="body" style="height: 1200px; width: 600px; position: relative"></div>
    </div>
  </div>
  <script>
    (view.onscroll = () => {
      const [top, left] = [Math.floor(view.scrollTop / 30), Math.min(3, Math.floor(view.scrollLeft / 100))];
      const cells = (role, text) => [0, 1, 2].map((n) => left + n).map((column) =>
        '<span role="' + role + '" aria-colindex="' + (column + 1) + '">' + text + 'ABCDEF'[column] + '</span>').join('');
      head.innerHTML = cells('columnheader', '');
      body.innerHTML = Array.from({ length: Math.min(8, 40 - top) }, (_, n) => top + n).map((n) =>
        '<div role="row" aria-rowindex="' + (n + 2) + '" style="position: absolute; height: 30px; top: ' + n * 30 + 'px">' +
        cells('gridcell', n) + '</div>').join('');
    })();
  </script>`;

const feed = (pages) => `<div id="feed"></div><script>
  loaded = 0;
  (onscroll = () => {
    if (loaded >= ${pages} || scrollY + innerHeight < document.body.offsetHeight - 50) return;
    feed.insertAdjacentHTML('beforeend', '<p style="height: 900px">Boat ' + loaded++);
  })();
</script>`;

describe('get_text with all', () => {
  test('gives each row once, in its place in the page, and puts the scroll back', async () => {
    const tab = await browser.open(list({ after: 'list.scrollTop = 1000' }));
    expect(await tab.run('get_text', { all: true })).toBe(`Harbour\n\n${numbered(120).join('\n')}\n\nThe end`);
    expect(await tab.evaluate('list.scrollTop')).toBe(1000);
  });

  test('keeps rows that read the same', async () => {
    const tab = await browser.open(list({ count: 60, row: '(n) => `Boat ${n >> 3}`' }));
    const text = await tab.run('get_text', { all: true, selector: '#rows' });
    expect(boats(text)).toEqual(numbered(60, (n) => `Boat ${n >> 3}`));
  });

  test('waits for rows that are fetched as they come into view', async () => {
    const after = `known = 12; draw();
      list.onscroll = async () => {
        draw();
        known = Number(await (await fetch('/upto?' + (list.scrollTop / 30 + 13))).text());
        draw();
      }`;
    const tab = await browser.open({
      '/': list({ count: 50, row: '(n) => (n < window.known ? `Boat ${n}` : `Loading ${n}`)', after }),
      '/upto': (request, response) => setTimeout(() => response.end(request.url.split('?')[1]), 30),
    });
    expect(boats(await tab.run('get_text', { all: true }))).toEqual(numbered(50));
  });

  test('reads a list in a frame', async () => {
    const tab = await browser.load({ '/': '<iframe src="/list" height="500"></iframe>', '/list': list({ count: 50 }) });
    expect(boats(await tab.run('get_text', { all: true }))).toEqual(numbered(50));
  });

  test('reads the columns of a grid that are not drawn either, as text or as a table', async () => {
    const tab = await browser.open(GRID);
    const rows = ['', ...numbered(40, String)].map((n) => [...'ABCDEF'].map((column) => n + column));
    expect(await tab.run('get_text', { all: true })).toBe(rows.map((row) => row.join('\t')).join('\n'));
    const table = (await tab.run('get_text', { all: true, format: 'markdown' })).split('\n');
    expect(table.toSpliced(1, 1)).toEqual(rows.map((row) => `| ${row.join(' | ')} |`));
  });

  test('says so if a grid has rows that scrolling does not reach', async () => {
    const tab = await browser.open(
      '<table role="grid" aria-rowcount="90"><tr aria-rowindex="1"><td>One<tr aria-rowindex="2"><td>Two</table>',
    );
    expect(bare(await tab.run('get_text', { all: true }))).toBe(
      'One\nTwo\nThis is only part of grid @: 2 of 90 rows. Scrolling shows no others: they may be on other pages, or in closed groups.',
    );
  });

  test('loads the rest of a feed', async () => {
    const tab = await browser.open(feed(5));
    expect(await tab.run('get_text', { all: true })).toBe(numbered(5).join('\n\n'));
    expect(await tab.evaluate('scrollY')).toBe(0);
  });

  test('stops on an endless list, says that it has only a part, and puts the scroll back', async () => {
    const after = 'list.onscroll = () => { if (list.scrollTop > count * 30 - 400) count += 20; draw() }';
    const tab = await browser.open(list({ count: 40, after }));
    const text = await tab.run('get_text', { all: true, timeout: 500 });
    expect(bare(text)).toMatch(/This is only part of scrollable @: \d+ .*The time ran out/);
    expect(boats(text)).toEqual(numbered(boats(text).length));
    expect(await tab.evaluate('list.scrollTop')).toBe(0);
  });
});

describe('path', () => {
  test('saves a text whole, however long', async () => {
    const tab = await browser.open(`<p>${'é '.repeat(50_000)}</p>`);
    expect(await tab.run('get_text', { path: 'page.txt' })).toBe('Saved page.txt (150000 bytes).');
    expect(String(tab.files.stored.get('page.txt'))).toBe(`${'é '.repeat(50_000).trim()}\n`);
  });

  test.each([
    ['Array(60_000).fill(1)', 'ones.json', `${JSON.stringify(Array(60_000).fill(1))}\n`],
    ['"a,b\\n1,2"', 'table.csv', 'a,b\n1,2'],
    ['"a,b"', 'word.json', '"a,b"\n'],
    ['JSON.stringify({ a: 1 })', 'state.json', '{"a":1}'],
  ])('saves the value of %s in %s', async (expression, path, content) => {
    const tab = await browser.open('');
    await tab.run('evaluate', { expression, path });
    expect(String(tab.files.stored.get(path))).toBe(content);
  });

  test('saves no part of a value that is too large', async () => {
    const tab = await browser.open('');
    await expect(tab.run('evaluate', { expression: '"x".repeat(11e6)', path: 'big.txt' })).rejects.toThrow(
      /LIMIT_REACHED: The script ran, but its value was not saved/,
    );
    expect(tab.files.stored.size).toBe(0);
  });
});
