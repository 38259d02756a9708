import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { cdpDriver } from '../../actors/page/cdp-driver.ts';
import { fetchThrough } from '../../actors/vm/egress/fetch.ts';
import { pageTools } from '../../protocol/tools/page-tools.ts';
import { launchSidecar } from './sidecar.ts';
import { serve } from './site.ts';

const textOf = (blocks) => blocks.flatMap((block) => block.text ?? []).join('\n');

/** An agent's files, in memory. */
function memoryFiles() {
  const stored = new Map();
  const save = async (path, bytes) => {
    const chunks = [];
    for await (const chunk of bytes) chunks.push(chunk);
    stored.set(path, Buffer.concat(chunks));
    return path;
  };
  const read = async (path) => ({ path, bytes: [Buffer.from(stored.get(path))] });
  return { stored, read, save, keepDownload: save };
}

/** One real browser for the tests of a file. `open` gives each test a tab of its own, on pages that it serves. */
export function useBrowser() {
  const browser = { tabs: new Set(), changes: [], open };

  beforeAll(async () => {
    const { sidecar, proxy } = await launchSidecar();
    const last = { ref: 0, tab: 0 };
    browser.sidecar = sidecar;
    browser.pages = await cdpDriver.connect(sidecar, {
      nextRef: () => ++last.ref,
      nextTabId: () => `t${++last.tab}`,
      fetch: (url, options) => fetchThrough(proxy, url, options),
      explainFailure: (url) => proxy.explainFailure(url),
      tabOpened: (page) => browser.tabs.add(page),
      tabChanged(page, change) {
        browser.changes.push(`${page.id} ${change}`);
        if (change === 'closed') browser.tabs.delete(page);
      },
      downloadChanged: () => {},
    });
  });

  afterAll(async () => {
    browser.pages?.disconnect();
    await browser.sidecar?.destroy();
  });

  async function open(pages) {
    const site = pages && (await serve(typeof pages === 'string' ? { '/': pages } : pages));
    const before = new Set(browser.tabs);
    const tab = drive(await browser.pages.openTab());
    onTestFinished(() =>
      Promise.all([...browser.tabs].filter((page) => !before.has(page)).map((page) => page.close())),
    );
    return { ...tab, site, arrival: site && (await tab.run('navigate', { url: site.url })) };
  }

  return browser;
}

/** The tools of one tab. Errors read as an agent sees them, with their code first. */
export function drive(page) {
  const files = memoryFiles();
  const context = (signal = new AbortController().signal) => ({ signal, files });
  const blocks = (tool, args = {}, signal) =>
    page.run({ tool, args: pageTools[tool].input.parse(args) }, context(signal)).catch((error) => {
      throw new Error(String(error), { cause: error });
    });
  const run = async (tool, args, signal) => textOf(await blocks(tool, args, signal));
  const evaluate = async (expression, args) => JSON.parse((await blocks('evaluate', { expression, ...args }))[0].text);
  return {
    page,
    files,
    context,
    blocks,
    run,
    evaluate,
    title: () => evaluate('document.title'),
    click: (selector, args) => run('click', { selector, ...args }),
    fill: (selector, value, args) => run('fill', { selector, value, ...args }),
    /** The snapshot with each ref as a bare `@`, since their numbers depend on the tests before. */
    outline: async (args) => (await run('snapshot', args)).replace(/@e\d+/g, '@'),
    async ref(name) {
      const snapshot = await run('snapshot');
      const ref = snapshot.split(`${JSON.stringify(name)} @`)[1]?.match(/^e\d+/);
      if (!ref) throw new Error(`No ref for "${name}" in:\n${snapshot}`);
      return `@${ref[0]}`;
    },
  };
}
