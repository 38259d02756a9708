// Reads the PDF that a frame shows. Chromium's viewer keeps its text in a plug-in, out of the DOM's reach.
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { ownScript } from '../../../../protocol/config/own-command.ts';
import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { ShownPdf } from '../tab/pdfs.ts';
import { FRAME_MARK } from '../text/frame-mark.ts';

const MAX_CHARS = 2_000_000;
const MAX_WORKER_MB = 512;

/** No further page is begun after this. The worker is terminated at twice that. */
const MAX_PARSE_MS = 8_000;

/** How long the viewer may take to start, and how long its plug-in then gets for the first pages. */
const VIEWER_TIMEOUT_MS = 8_000;
const FIRST_PAINT_MS = 1_000;

const parsed = z.object({ pages: z.array(z.string()), total: z.number() });

const INSTEAD = 'Use browser_screenshot, or browser_downloads.';

const texts = new WeakMap<Uint8Array, string>();

/** A PDF in a frame that cannot be read has the reason in its place, so that the rest of the page is still returned. */
export function pdfText(operation: PageOperation, pdf: ShownPdf): Promise<string> {
  const reading = read(operation, pdf);
  return pdf.frame.parent ? reading.catch(messageOf) : reading;
}

async function read(operation: PageOperation, pdf: ShownPdf): Promise<string> {
  const bytes = await operation.wait(pdf.bytes());
  const text = texts.get(bytes) ?? format(await parse(bytes, operation.deadline.signal)).replaceAll(FRAME_MARK, '');
  texts.set(bytes, text);
  return text;
}

/** A PDF's frame has loaded well before its viewer, a frame within it, has started the plug-in, a frame within that. */
export async function untilPdfsDrawn(operation: PageOperation): Promise<void> {
  for (const { frame } of operation.tab.pdfs.all) {
    const plugIn = () => frame.family().find(({ parent, navigations }) => parent?.parent === frame && navigations > 0);
    const leftMs = (since: number, limitMs: number) => Math.max(0, since + limitMs - performance.now());
    await operation.until(() => plugIn() !== undefined, leftMs(frame.committedAt, VIEWER_TIMEOUT_MS));
    await operation.pause(leftMs(plugIn()?.committedAt ?? 0, FIRST_PAINT_MS));
  }
}

function format({ pages, total }: z.infer<typeof parsed>): string {
  if (!pages.some((page) => page.trim())) return `The PDF has no text, as in a scan. ${INSTEAD}`;
  const marked = pages.map((page, index) => (total > 1 ? `[Page ${index + 1} of ${total}]\n${page}` : page));
  const cut = pages.length < total ? [`Cut: the PDF is too long to read past page ${pages.length}. ${INSTEAD}`] : [];
  return [...marked, ...cut].join('\n\n');
}

async function parse(bytes: Uint8Array, call: AbortSignal): Promise<z.infer<typeof parsed>> {
  const worker = new Worker(join(dirname(ownScript()), 'pdf-worker.js'), {
    workerData: { bytes, maxChars: MAX_CHARS, maxMs: MAX_PARSE_MS },
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_WORKER_MB },
  });
  try {
    const signal = AbortSignal.any([call, AbortSignal.timeout(2 * MAX_PARSE_MS)]);
    const messages: unknown[] = await once(worker, 'message', { signal });
    return parsed.parse(messages[0]);
  } catch (cause) {
    call.throwIfAborted();
    const problem = 'The PDF cannot be read: it is damaged, too complex, or needs a password.';
    throw new PortholeError('LIMIT_REACHED', `${problem} ${INSTEAD}`, { cause });
  } finally {
    await worker.terminate();
  }
}
