import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { ownScript } from '../../../protocol/config/own-command.ts';
import { PortholeError, systemCodeOf } from '../../../protocol/errors.ts';
import { oneLine, quote } from '../../../protocol/quote.ts';
import { decode } from './decode.ts';
import { download, MAX_BODY_BYTES, type Download, type DownloadRoute } from './download.ts';
import type { HtmlRequest, PageContent } from './html.ts';
import { indented } from './json.ts';

const MAX_WORKER_MB = 512;

const pageContent = z.object({ title: z.string(), body: z.string(), needsBrowser: z.string().optional() });

interface UrlText {
  /** All of the page's text, or its main article as Markdown. Empty if it has none. */
  body: string;
  /** Lines for the agent: the final URL, the status, the title and any warnings. */
  notes: string;
}

/** Downloads a URL without a browser, under the route's egress policy, and converts it to text. */
export async function readUrl(
  url: URL,
  as: HtmlRequest['as'],
  route: DownloadRoute,
  signal: AbortSignal,
): Promise<UrlText> {
  const response = await download(url, route, signal);
  const content = await contentOf(response, as, signal);
  return { body: content.body, notes: notesOn(response, content) };
}

async function contentOf(
  { url, body, contentType }: Download,
  as: HtmlRequest['as'],
  signal: AbortSignal,
): Promise<PageContent> {
  const type = contentType.split(';', 1).join().trim().toLowerCase();
  const source = decode(body, contentType, 'text');
  const isUntyped = !type || type === 'application/octet-stream';
  if (isUntyped ? source.includes('\0') : !/^text\/|json|xml|script|yaml|toml/.test(type)) {
    const what = `${oneLine(url.href)} is ${quote(type || 'binary', 60)}, which is not text.`;
    throw new PortholeError('INVALID_ARGUMENT', `${what} Download it with a browser or a shell.`);
  }
  if (/html/.test(type) || (isUntyped && /^\s*<(!doctype html|html)/i.test(source)))
    return parseInWorker({ html: decode(body, contentType, 'html'), url: url.href, as }, signal);
  return { title: '', body: indented(source) ?? source };
}

/** Parsing hostile HTML can take any amount of time and memory, so it runs in a worker that can be terminated. */
async function parseInWorker(request: HtmlRequest, signal: AbortSignal): Promise<PageContent> {
  const worker = new Worker(join(dirname(ownScript()), 'html-worker.js'), {
    workerData: request,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_WORKER_MB },
  });
  try {
    const messages: unknown[] = await once(worker, 'message', { signal });
    return pageContent.parse(messages[0]);
  } catch (cause) {
    signal.throwIfAborted();
    if (systemCodeOf(cause)?.endsWith('MODULE_NOT_FOUND')) {
      const problem = "Porthole's own files are missing, as during an upgrade. Call again once it is installed.";
      throw new PortholeError('HOST_UNAVAILABLE', problem, { cause });
    }
    const problem = `${oneLine(request.url)} is too large or too tangled to read. Use a browser.`;
    throw new PortholeError('LIMIT_REACHED', problem, { cause });
  } finally {
    await worker.terminate();
  }
}

function notesOn({ url, status, isTruncated }: Download, { title, needsBrowser }: PageContent): string {
  const why = needsBrowser ?? ([401, 403].includes(status) ? 'it turns away a client that is not signed in' : '');
  return [
    `URL: ${oneLine(url.href)}`,
    `Status: ${status}`,
    title && `Title: ${quote(title, 200)}`,
    isTruncated && `Note: only the first ${MAX_BODY_BYTES / 1e6} MB were read.`,
    why && `Note: this page needs a real browser, as ${why}. Use browser_run or browser_navigate if you have them.`,
  ]
    .filter(Boolean)
    .join('\n');
}
