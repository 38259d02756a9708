// Pages too heavy for the test suite, through a real host and MCP client. It prints what each took.
import { expect, test } from 'vitest';
import { newProject } from '../support/host.ts';
import { memoryMiB } from '../support/measure.ts';
import { chromiumsOf } from '../support/processes.ts';
import { serve } from '../support/site.ts';

const LIMIT = 40_000;

async function open(pages) {
  const project = newProject();
  const [site, agent] = await Promise.all([serve(pages), project.agent()]);
  await agent.goto(site.url);
  async function memory() {
    const { pid } = await project.status();
    const ownMiB = (pids) => Math.round(memoryMiB(pids, 'Pss_Anon'));
    return { host: ownMiB([pid]), browser: ownMiB(chromiumsOf(pid)) };
  }
  return { site, memory, ...agent };
}

async function timed(label, work) {
  const beganAt = performance.now();
  const value = await work();
  console.log(`${label}: ${Math.round(performance.now() - beganAt)} ms`);
  return value;
}

/** Reads, searches and uses a page. Gives how much memory that took, beyond what a small page does. */
async function useBigPage(nodes) {
  const rows = '<div><span>row</span><a href="#">link</a><b>x</b><i>y</i></div>'.repeat(nodes / 5);
  const { call, site, memory } = await open({
    '/': 'Hi',
    '/big': `${rows}<button onclick="this.after('Done')">Last</button>`,
  });
  const step = (tool, args) => timed(`${nodes} nodes, ${tool}`, () => call(tool, args));
  const small = await memory();
  await step('navigate', { url: `${site.url}/big`, waitUntil: 'load', timeout: 50_000 });
  const loaded = await memory();
  for (const tool of ['snapshot', 'get_text', 'get_html', 'get_links'])
    expect((await step(tool)).length).toBeLessThanOrEqual(LIMIT);
  const [ref] = /@e\d+/.exec(await step('snapshot', { query: 'last' }));
  expect(await step('click', { selector: ref })).toContain('+ text "Done"');
  const used = await memory();
  return { page: loaded.browser - small.browser, browser: used.browser - small.browser, host: used.host - small.host };
}

test('pages of 50,000 and 500,000 nodes can be used, in memory that grows no faster than they do', async () => {
  const [big, huge] = [await useBigPage(50_000), await useBigPage(500_000)];
  console.table({ '50,000 nodes, MiB': big, '500,000 nodes, MiB': huge });
  expect(huge.browser + huge.host).toBeLessThan(10 * (big.browser + big.host));
});

test('two errors outlast 100,000 console lines', async () => {
  const { call } = await open({
    '/': `<button onclick="for (let n = 0; n < 100_000; n += 1) (n === 7 || n === 50_000 ? console.error : console.log)('line ' + n)">Go</button>`,
  });
  await timed('100,000 lines', () => call('click', { selector: 'button', timeout: 50_000 }));
  expect(await call('console')).toMatch(/^error: line 7 .*\nerror: line 50000 [^]*line 99999 [^]*99000 older messages/);
});

test('each of 100 tabs keeps its page, one more is refused, and all can be closed', async () => {
  const { call, json, site } = await open({ '*': '<script>document.title = location.pathname</script>' });
  await timed('100 tabs', async () => {
    for (let index = 1; index < 100; index += 1) await call('new_tab', { url: `${site.url}/${index}` });
  });
  await expect(timed('one more', () => call('new_tab'))).rejects.toThrow(/^LIMIT_REACHED: 100 tabs/);
  const tabs = await json('list_tabs');
  const titles = await Promise.all(tabs.map(({ id }) => json('evaluate', { tab: id, expression: 'document.title' })));
  expect(titles).toEqual(Array.from({ length: 100 }, (_, index) => `/${index || ''}`));
  for (const { id } of tabs.slice(1)) await call('close_tab', { id });
  expect(await json('list_tabs')).toHaveLength(1);
});

test('a page that opens pop-ups for ever leaves the browser usable', async () => {
  const { call, json, site } = await open({
    '/': `<button onclick="setInterval(() => window.open('/ad'), 10)">Go</button>`,
    '/ad': `<script>setInterval(() => window.open('/ad'), 10)</script>`,
    '/calm': '<title>Calm</title>',
  });
  await call('click', { selector: 'button' });
  await call('evaluate', { expression: 'new Promise((resolve) => setTimeout(resolve, 5_000))', timeout: 30_000 });
  expect((await json('list_tabs')).length).toBeLessThanOrEqual(21);
  expect(await timed('a new tab among pop-ups', () => call('new_tab', { url: `${site.url}/calm` }))).toContain('Calm');
});

test('a page that reads an endless response at full speed stays usable', async () => {
  let sentBytes = 0;
  const chunk = Buffer.alloc(2 ** 16, 'x');
  const endless = (_, response) => {
    const pump = () => {
      do sentBytes += chunk.length;
      while (response.write(chunk));
    };
    response.on('drain', pump);
    pump();
  };
  const { call } = await open({
    '/': `<button onclick="fetch('/endless').then(({ body }) => body.pipeTo(new WritableStream()))">Go</button>`,
    '/endless': endless,
  });
  await call('click', { selector: 'button' });
  await expect.poll(() => sentBytes, { timeout: 200_000 }).toBeGreaterThan(2 ** 29);
  expect(await timed('the log after 512 MiB', () => call('network', { format: 'full' }))).toContain('/endless 200');
  expect(await call('snapshot')).toContain('button "Go"');
});
