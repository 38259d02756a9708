import { Deadline } from '../../protocol/deadline.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { cdpDriver } from '../../actors/adapters/page/browser/cdp-driver.ts';
import { formatNews } from '../../actors/adapters/page/text/news-text.ts';
import { fetchThrough } from '../../actors/adapters/egress/fetch.ts';
import { Redactor } from '../../protocol/redaction/redactor.ts';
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
  const list = async (name) => {
    const files = [...stored.keys()].flatMap((path) =>
      path.startsWith(`${name}/`) ? path.slice(name.length + 1) : [],
    );
    return { name, files, skipped: 0 };
  };
  return { stored, read, list, save, keepDownload: save, hasDownload: async (path) => stored.has(path) };
}

/**
 * One real browser for the tests of a file. `open` gives each test a tab of its own, on pages that it serves; `load` also
 * waits for their frames.
 */
export function useBrowser() {
  const browser = {
    tabs: new Set(),
    changes: [],
    leases: 0,
    entered: [],
    /** The values that the browser's owner masks. */
    secrets: [],
    open,
    load: (pages) => open(pages, { waitUntil: 'load' }),
  };

  beforeAll(async () => {
    const { sidecar, proxy } = await launchSidecar();
    const last = { ref: 0, tab: 0 };
    browser.sidecar = sidecar;
    browser.pages = await cdpDriver.connect(sidecar, {
      nextRef: () => ++last.ref,
      nextTabId: () => `t${++last.tab}`,
      fetch: (url, options) => fetchThrough(proxy, url, options),
      maskSecrets: (text) => new Redactor(browser.secrets).content(text),
      explainFailure: (url) => proxy.explainFailure(url),
      isConnecting: (url) => proxy.isConnecting(url),
      socketClose: proxy.socketCloses.find,
      requestSeen: proxy.initiators.record,
      tabOpened: (page) => browser.tabs.add(page),
      tabChanged(page, change) {
        browser.changes.push(`${page.id} ${change}`);
        if (change === 'closed') browser.tabs.delete(page);
      },
      downloadChanged: () => {},
      stayAwake() {
        browser.leases += 1;
        return () => (browser.leases -= 1);
      },
      secretEntered: (field, value) => browser.entered.push({ field, value }),
    });
  });

  afterAll(async () => {
    browser.pages?.disconnect();
    await browser.sidecar?.destroy();
  });

  async function open(pages, args = {}) {
    const site = pages && (await serve(typeof pages === 'string' ? { '/': pages } : pages));
    const before = new Set(browser.tabs);
    const tab = drive(await browser.pages.openTab());
    onTestFinished(() =>
      Promise.all([...browser.tabs].filter((page) => !before.has(page)).map((page) => page.close())),
    );
    return { ...tab, site, arrival: site && (await tab.run('navigate', { url: site.url, ...args })) };
  }

  return browser;
}

/** A response for `serve`. */
export const reply =
  (status, body = '', headers = {}) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

export const script = (source) => reply(200, source, { 'content-type': 'text/javascript' });

/** A response for `serve` that is held back until `release` is called. */
export function heldReply(body = '', headers = { 'content-type': 'text/html' }) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const handler = (_, response) => void released.then(() => response.writeHead(200, headers).end(body));
  return Object.assign(handler, { release });
}

/** Each ref as a bare `@`, since their numbers depend on the tests before. */
export const bare = (text) => text.replace(/@e\d+/g, '@');

/** The width and height of a PNG, given as bytes or as an image block. */
export function sizeOf(png) {
  const bytes = png.data ? Buffer.from(png.data, 'base64') : png;
  return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
}

/**
 * Stops the clocks by which the driver gives up on a page's timer: the host's, and that of the isolated world in each
 * document that the tab loads from now on. The page's own timers still run, however late a busy machine makes them.
 */
export async function stopDriverClocks({ page }) {
  const source = 'performance.now = () => 1';
  await page.tab.session.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: 'porthole' });
  const stopped = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  onTestFinished(() => stopped.mockRestore());
}

/** A test that is not about a time limit must not meet one on a busy machine. */
const LONG_TIMEOUT = { timeout: 25_000 };

/** The tools of one tab. Errors read as an agent sees them, with their code first. */
export function drive(page) {
  const files = memoryFiles();
  const context = (signal = new AbortController().signal) => ({
    deadline: new Deadline(systemClock, signal),
    files,
    reader: files,
  });
  const output = (tool, args = {}, signal) => {
    const { input } = pageTools[tool];
    const parsed = input.parse({ ...(input.shape.timeout && LONG_TIMEOUT), ...args });
    return page.run({ tool, args: parsed }, context(signal)).catch((error) => {
      throw new Error(String(error), { cause: error });
    });
  };
  const blocks = async (tool, args, signal) => (await output(tool, args, signal)).content;
  const run = async (tool, args, signal) => textOf(await blocks(tool, args, signal));
  const evaluate = async (expression, args) => JSON.parse((await blocks('evaluate', { expression, ...args }))[0].text);
  return {
    page,
    files,
    context,
    output,
    blocks,
    run,
    evaluate,
    /** "Since your last call", or an empty string. */
    async news(reader = files) {
      const news = await page.takeNews(reader);
      return news ? formatNews(news, 4_000) : '';
    },
    title: () => evaluate('document.title'),
    click: (selector, args) => run('click', { selector, ...args }),
    fill: (selector, value, args) => run('fill', { selector, value, ...args }),
    outline: async (args) => bare(await run('snapshot', args)),
    /** The colour of a pixel of an image block, as the page's own canvas decodes it. */
    pixel: ({ data }, x, y) =>
      evaluate(`const image = new Image();
        image.src = 'data:image/png;base64,${data}';
        await image.decode();
        const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
        pen.drawImage(image, 0, 0);
        pen.getImageData(${x}, ${y}, 1, 1).data.slice(0, 3).join()`),
    async ref(name) {
      const snapshot = await run('snapshot');
      const ref = snapshot.split(`${JSON.stringify(name)} @`)[1]?.match(/^e\d+/);
      if (!ref) throw new Error(`No ref for "${name}" in:\n${snapshot}`);
      return `@${ref[0]}`;
    },
  };
}
