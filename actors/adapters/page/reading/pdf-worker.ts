// A worker thread for one PDF. Parsing can take seconds, and must not block the host's event loop.
import { parentPort, workerData } from 'node:worker_threads';
import { getDocumentProxy } from 'unpdf';
import { z } from 'zod';

const { bytes, maxChars, maxMs } = z
  .object({ bytes: z.instanceof(Uint8Array), maxChars: z.number(), maxMs: z.number() })
  .parse(workerData);

const stopAt = performance.now() + maxMs;
const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
const pages: string[] = [];
for (let room = maxChars; pages.length < pdf.numPages && room > 0 && performance.now() < stopAt;) {
  const { items } = await (await pdf.getPage(pages.length + 1)).getTextContent();
  const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
  pages.push(text.slice(0, room));
  room -= text.length;
}
parentPort?.postMessage({ pages, total: pdf.numPages });
