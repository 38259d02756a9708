import { buffer } from 'node:stream/consumers';
import { Deadline } from '../../../../protocol/deadline.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { systemClock } from '../../../../protocol/transport/system-clock.ts';
import { MAX_PDF_PAGES, printToPdf } from '../reading/print.ts';
import { MAX_PDF_BYTES } from '../tab/pdfs.ts';
import type { Tab } from '../tab/tab.ts';

const TIMEOUT_MS = 60_000;

/** Returns the PDF that the frame shows, or else the whole page as a PDF. */
export async function printForPerson(
  tab: Tab,
  frameId: string | undefined,
  notify: (text: string) => void,
): Promise<Uint8Array> {
  const { frames, pdfs, dialogs } = tab;
  const shown = pdfs.around(frames.get(frameId) ?? frames.main);
  if (shown)
    return shown.bytes().catch((cause: unknown) => {
      const why = `it is over ${MAX_PDF_BYTES / 2 ** 20} MB, or its address no longer gives the file`;
      throw new PortholeError('NAVIGATION_FAILED', `The PDF cannot be saved: ${why}.`, { cause });
    });
  if (dialogs.open) throw new PortholeError('DIALOG_OPEN', 'Answer the page’s dialog, then print.');
  const error = () => new PortholeError('TIMEOUT', 'The page took too long to print. Reload it, and try again.');
  const deadline = new Deadline(systemClock).child({ afterMs: TIMEOUT_MS, error });
  try {
    const pdf = await printToPdf(tab, deadline);
    const bytes = await buffer(pdf.bytes);
    if (pdf.pages >= MAX_PDF_PAGES) notify(`The PDF has only the first ${MAX_PDF_PAGES} pages.`);
    else if (pdf.hasMasked) notify('Passwords, card numbers and codes are masked in the PDF.');
    return bytes;
  } finally {
    deadline.abort();
  }
}
