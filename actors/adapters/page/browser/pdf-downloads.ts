import type { DownloadsContext } from '../driver.ts';
import type { ShownPdf } from '../tab/pdfs.ts';
import type { Tab } from '../tab/tab.ts';
import { Copies, type ListedDownload } from './download-copies.ts';

const MAX_LISTED = 20;

/** Lists the PDFs that tabs show as downloads, since an agent cannot press the viewer's own button. */
export class PdfDownloads {
  readonly #saved = new WeakMap<ShownPdf, { copies: Copies; bytes: number }>();

  constructor(private readonly tabs: () => Tab[]) {}

  get hasUnreported(): boolean {
    return this.#shown.some((pdf) => !this.#saved.has(pdf));
  }

  async list(context: DownloadsContext): Promise<ListedDownload[]> {
    const listed = [];
    // One at a time, so that two files of one name do not choose the same path.
    for (const pdf of this.#shown) {
      const saved = this.#saved.get(pdf) ?? { copies: new Copies(), bytes: 0 };
      this.#saved.set(pdf, saved);
      const open = async () => {
        const bytes = await pdf.bytes();
        saved.bytes = bytes.length;
        return [bytes];
      };
      const { path, state, error } = await saved.copies.collect({ name: pdf.name, open }, context);
      listed.push({ name: pdf.name, path, bytes: saved.bytes, state, error });
    }
    return listed;
  }

  get #shown(): ShownPdf[] {
    const readable = this.tabs().filter(({ privacy, browser }) => !privacy.isPrivate && !browser.isOwnBrowser);
    return readable.flatMap(({ pdfs }) => pdfs.all).slice(-MAX_LISTED);
  }
}
