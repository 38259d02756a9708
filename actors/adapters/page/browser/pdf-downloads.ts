import type { AgentFiles } from '../../../../protocol/agent-files.ts';
import { messageOf } from '../../../../protocol/errors.ts';
import type { ShownPdf } from '../tab/pdfs.ts';
import type { Tab } from '../tab/tab.ts';

const MAX_LISTED = 20;

export interface ListedDownload {
  name: string;
  path: string | null;
  bytes: number;
  state: 'in_progress' | 'completed' | 'failed';
  error?: string;
}

/** Lists the PDFs that tabs show as downloads, since an agent cannot press the viewer's own button. */
export class PdfDownloads {
  readonly #saved = new WeakMap<ShownPdf, ListedDownload>();

  constructor(private readonly tabs: () => Tab[]) {}

  get hasUnreported(): boolean {
    return this.#shown.some((pdf) => !this.#saved.has(pdf));
  }

  list(files: Pick<AgentFiles, 'keepDownload'>): Promise<ListedDownload[]> {
    const save = async (pdf: ShownPdf): Promise<ListedDownload> => {
      const { name } = pdf;
      try {
        const bytes = await pdf.bytes();
        const path = await files.keepDownload(name, [bytes]);
        const saved = { name, path, bytes: bytes.length, state: 'completed' } as const;
        this.#saved.set(pdf, saved);
        return saved;
      } catch (error) {
        return { name, path: null, bytes: 0, state: 'failed', error: messageOf(error) };
      }
    };
    return Promise.all(this.#shown.map(async (pdf) => this.#saved.get(pdf) ?? save(pdf)));
  }

  get #shown(): ShownPdf[] {
    const readable = this.tabs().filter(({ privacy, browser }) => !privacy.isPrivate && !browser.isOwnBrowser);
    return readable.flatMap(({ pdfs }) => pdfs.all).slice(-MAX_LISTED);
  }
}
