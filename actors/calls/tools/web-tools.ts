import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { resolveAddress } from '../../../protocol/address.ts';
import { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { text, type Block } from '../../../protocol/result.ts';
import type { WebCall } from '../../../protocol/tools/web-tools.ts';
import { ownScript } from '../../../protocol/config/own-command.ts';
import { pageOfText } from '../../../protocol/paging.ts';
import { oneLine, quote } from '../../../protocol/quote.ts';
import type { Caller } from '../context/call.ts';
import { download, MAX_BODY_BYTES, type Download } from '../../adapters/web/download.ts';
import { indented } from '../../adapters/web/json.ts';
import type { HtmlOrder, Reading } from '../../adapters/web/html.ts';

const MAX_FETCHES = 8;
const MAX_WORKER_MB = 512;

const reading = z.object({ title: z.string(), body: z.string(), needsBrowser: z.string().optional() });

const fetching = new WeakMap<object, number>();

/** Both go by the network and the rules of the workspace that the agent named, whichever browser it has. */
export async function runWebTool({ tool, args }: WebCall, caller: Caller, cancellation: AbortSignal): Promise<Block[]> {
  const { workspace, project, settings } = caller;
  const { runtime } = workspace;
  const url = resolveAddress(args.url, settings.searchUrl);
  const count = (change: number) => fetching.set(workspace, (fetching.get(workspace) ?? 0) + change);
  if ((fetching.get(workspace) ?? 0) >= MAX_FETCHES)
    throw new PortholeError('LIMIT_REACHED', `${MAX_FETCHES} pages are being fetched. Wait for one, and call again.`);

  const overdue = `${oneLine(url.href)} was not read within ${runtime.timings.fetchMs / 1000} s. Try again, or use a browser.`;
  const deadline = { afterMs: runtime.timings.fetchMs, error: () => new PortholeError('TIMEOUT', overdue) };
  count(1);
  return new Deadline(runtime.clock, cancellation)
    .within(deadline, async ({ signal }) => {
      const { isOwnPort } = runtime;
      const route = { ...runtime.rulesFor?.(project), network: settings.network, dialer: runtime.dialerFor(project) };
      const got = await download(url, { ...route, isOwnPort }, signal);
      const read = await readingOf(got, tool === 'fetch_url' ? 'text' : 'article', signal);
      return [...pageOfText(read.body || '(The page has no text.)', args.offset), text(notesOn(got, read))];
    })
    .finally(() => count(-1));
}

function notesOn({ url, status, isCut }: Download, { title, needsBrowser }: Reading): string {
  const why = needsBrowser ?? ([401, 403].includes(status) ? 'it turns away a client that is not signed in' : '');
  return [
    `URL: ${oneLine(url.href)}`,
    `Status: ${status}`,
    title && `Title: ${quote(title, 200)}`,
    isCut && `Note: only the first ${MAX_BODY_BYTES / 1e6} MB were read.`,
    why && `Note: this page needs a real browser, as ${why}. Use browser_run or browser_navigate if you have them.`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function readingOf(got: Download, as: HtmlOrder['as'], signal: AbortSignal): Promise<Reading> {
  const type = got.contentType.split(';', 1).join().trim().toLowerCase();
  const source = decode(got);
  const isUntyped = !type || type === 'application/octet-stream';
  if (isUntyped ? source.includes('\0') : !/^text\/|json|xml|script|yaml|toml/.test(type)) {
    const what = `${oneLine(got.url.href)} is ${quote(type || 'binary', 60)}, which is not text.`;
    throw new PortholeError('INVALID_ARGUMENT', `${what} Download it with a browser or a shell.`);
  }
  if (/html/.test(type) || (isUntyped && /^\s*<(!doctype html|html)/i.test(source)))
    return inWorker({ html: source, url: got.url.href, as }, signal);
  return { title: '', body: indented(source) ?? source };
}

function decode({ body, contentType }: Download): string {
  const marked = body[0] === 0xff && body[1] === 0xfe ? 'utf-16le' : undefined;
  const head = /html|^$/i.test(contentType) ? body.toString('latin1', 0, 2_048) : '';
  const charset = /charset=["']?([\w-]+)/i;
  const label = marked ?? charset.exec(contentType)?.[1] ?? charset.exec(head)?.[1];
  try {
    return new TextDecoder(label).decode(body);
  } catch {
    return new TextDecoder().decode(body);
  }
}

async function inWorker(order: HtmlOrder, signal: AbortSignal): Promise<Reading> {
  const worker = new Worker(join(dirname(ownScript()), 'html-worker.js'), {
    workerData: order,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_WORKER_MB },
  });
  try {
    const said: unknown[] = await once(worker, 'message', { signal });
    return reading.parse(said[0]);
  } catch (cause) {
    signal.throwIfAborted();
    const problem = `${oneLine(order.url)} is too large or too tangled to read. Use a browser.`;
    throw new PortholeError('LIMIT_REACHED', problem, { cause });
  } finally {
    await worker.terminate();
  }
}
