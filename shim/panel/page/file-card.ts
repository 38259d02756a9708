import { html } from 'lit';
import { errorMessageOf } from '../common/format.ts';
import type { Shell } from '../common/shell.ts';
import type { Card } from './card.ts';
import type { Of, Reply } from './cards.ts';
import { chosenFile, upload } from './uploads.ts';

const WORDS = {
  file: ['This page asks for a file', 'Choose a file…'],
  files: ['This page asks for files', 'Choose files…'],
  folder: ['This page asks for a folder', 'Choose a folder…'],
} as const;

/** Opens the person's own file chooser for a page, and sends what they choose. */
export class FileCard {
  #sending: { question: Of<'files'>['id']; label: string; stop: AbortController } | undefined;

  constructor(private readonly shell: Shell) {}

  cardFor({ id, multiple, accept, takesFolder }: Of<'files'>, reply: Reply): Card {
    const sending = this.#sending?.question === id ? this.#sending : undefined;
    const dismiss = () => {
      sending?.stop.abort();
      reply({ accept: false });
    };
    const chosen = ({ currentTarget: field }: Event) => {
      if (!(field instanceof HTMLInputElement)) return;
      void this.#send(id, [...(field.files ?? [])], reply);
      // If sending fails, the same choice must fire `change` again.
      field.value = '';
    };
    const [title, label] = WORDS[takesFolder ? 'folder' : multiple ? 'files' : 'file'];
    const choose = () => this.shell.find('.scrim [type=file]')?.click();
    return {
      title,
      text: 'It gets a copy of what you choose, and nothing else from your computer.',
      fields: html`<input
        type="file"
        hidden
        data-picker
        ?multiple=${multiple}
        ?webkitdirectory=${takesFolder}
        accept=${accept}
        @change=${chosen}
        @cancel=${dismiss}
      />`,
      choices: [
        { label: 'Cancel', choose: dismiss },
        { label: sending?.label ?? label, disabled: sending !== undefined, choose },
      ],
      dismiss,
    };
  }

  async #send(question: number, files: File[], reply: Reply): Promise<void> {
    const { shell } = this;
    const sending = (this.#sending = { question, label: 'Sending…', stop: new AbortController() });
    const { signal } = sending.stop;
    const onProgress = (label: string) => {
      sending.label = label;
      void shell.redraw();
    };
    try {
      reply({ accept: true, uploads: await upload(shell.gateway, files.map(chosenFile), { signal, onProgress }) });
    } catch (error) {
      if (!signal.aborted) shell.notices.show(errorMessageOf(error));
    } finally {
      if (this.#sending === sending) this.#sending = undefined;
      void shell.redraw();
    }
  }
}
