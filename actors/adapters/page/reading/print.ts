// Prints a tab to PDF, with its secrets masked.
import type { Deadline } from '../../../../protocol/deadline.ts';
import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import { optional, type Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { learnAllClosedRoots } from '../frames/closed-roots.ts';
import type { Frame } from '../frames/frames.ts';
import { OnDemand } from '../frames/on-demand.ts';
import type { World } from '../frames/world.ts';
import { ungrouped } from '../in-page/secret-report.ts';
import type { Tab } from '../tab/tab.ts';
import type * as inPage from './in-page/print-mask.ts';
import script from './in-page/print-mask.ts?script';

const printMask = new OnDemand<typeof inPage>(script);

export const MAX_PDF_PAGES = 200;
const MAX_PDF_MB = 100;
const CHUNK_BYTES = 512 * 1024;
const UNMASK_TIMEOUT_MS = 2_000;

/** Chromium writes each page's dictionary uncompressed. */
const PAGE_MARK = '<</Type /Page\n';

interface PrintedPdf {
  /** Can be read once, until the deadline ends. It throws `LIMIT_REACHED` if the file is too large. */
  bytes: AsyncIterable<Uint8Array>;
  /** Counts the pages that `bytes` has yielded. At `MAX_PDF_PAGES` the document may have been cut. */
  readonly pages: number;
  hasMasked: boolean;
}

/** The caller must abort `deadline` when it is done with the PDF, which releases the browser's copy. */
export async function printToPdf(tab: Tab, deadline: Deadline): Promise<PrintedPdf> {
  const { session, frames, pdfs, browser } = tab;
  if (pdfs.in(frames.main))
    throw new PortholeError('INVALID_ARGUMENT', 'The tab already shows a PDF. Save it with browser_downloads.');
  const masked = new Set<World>();
  const documents = () => frames.main.family().map(({ loaderId }) => loaderId);
  const secrets = browser.secrets.values.map(ungrouped);
  const before = new Set(documents());
  let stream: string;
  let hasMasked: boolean;
  const masking = maskIn(frames.main, secrets, masked);
  try {
    await deadline.race(masking);
    stream = await deadline.race(print(session, deadline.signal));
  } finally {
    const unmasking = optional(masking).then(() =>
      Promise.all([...masked].map((world) => optional(printMask.call(world, 'unmask')))),
    );
    hasMasked = (await tryWithin(UNMASK_TIMEOUT_MS, unmasking))?.includes(true) ?? false;
  }
  if ((secrets.length || hasMasked) && documents().some((id) => !before.has(id)))
    throw new PortholeError(
      'TIMEOUT',
      'The page or a frame navigated while it was printed. Wait for it, then try again.',
    );
  const pdf = { pages: 0, hasMasked, bytes: read(session, stream, deadline, (pages) => (pdf.pages += pages)) };
  return pdf;
}

/** A frame that does not answer may be showing anything, so it is left blank. */
async function maskIn(frame: Frame, secrets: string[], masked: Set<World>): Promise<void> {
  let isTooLate = false;
  const mask = async (world: World) => {
    await learnAllClosedRoots(world);
    const text = secrets.length ? await printMask.call(world, 'printedText') : '';
    if (isTooLate) return false;
    masked.add(world);
    await printMask.call(
      world,
      'mask',
      secrets.filter((secret) => text.includes(secret)),
    );
    return true;
  };
  if (frame.pending && frame.parent && frame.url === 'about:blank') return;
  if (frame.parent ? await frame.ifResponsive(mask) : await mask(await frame.world())) {
    await Promise.all([...frame.children].map((child) => maskIn(child, secrets, masked)));
    return;
  }
  isTooLate = true;
  const owner = await optional(frame.owner());
  if (owner) await printMask.call(owner.world, 'hideFrame', owner.id);
}

async function print(session: Session, signal: AbortSignal): Promise<string> {
  const { stream: handle = '' } = await session
    .send('Page.printToPDF', {
      transferMode: 'ReturnAsStream',
      printBackground: true,
      preferCSSPageSize: true,
      pageRanges: `1-${MAX_PDF_PAGES}`,
      // Tags would hold labels and alt texts, which are not masked.
      generateTaggedPDF: false,
    })
    .catch((cause: unknown) => {
      const advice = 'Check its @page rules, or take a picture with fullPage.';
      throw new PortholeError('LIMIT_REACHED', `The page cannot be printed (${messageOf(cause)}). ${advice}`, {
        cause,
      });
    });
  const close = () => session.sendMayFail('IO.close', { handle });
  if (signal.aborted) close();
  else signal.addEventListener('abort', close);
  return handle;
}

async function* read(
  session: Session,
  handle: string,
  deadline: Deadline,
  countPages: (pages: number) => void,
): AsyncGenerator<Uint8Array> {
  let [total, tail] = [0, ''];
  for (let isOver = false; !isOver;) {
    const { data, base64Encoded, eof } = await deadline.race(session.send('IO.read', { handle, size: CHUNK_BYTES }));
    const chunk = Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
    total += chunk.length;
    if (total > MAX_PDF_MB * 1024 ** 2)
      throw new PortholeError('LIMIT_REACHED', `The PDF is over ${MAX_PDF_MB} MB. Print a smaller page.`);
    const text = tail + chunk.toString('latin1');
    countPages(text.split(PAGE_MARK).length - 1);
    tail = text.slice(1 - PAGE_MARK.length);
    isOver = eof;
    yield chunk;
  }
}
