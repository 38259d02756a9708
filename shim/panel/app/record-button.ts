import { css, html, LitElement, nothing, type CSSResultGroup, type TemplateResult } from 'lit';
import type { Session, SessionState } from '../../../protocol/embedding.ts';
import { errorMessageOf } from '../common/format.ts';
import { icon } from '../common/icons.ts';
import { controlStyles } from '../styles/controls.ts';
import { theme } from '../styles/theme.ts';

/** Long enough for the person to choose where a download goes. */
const KEEP_BLOB_MS = 600_000;

const styles = css`
  :host {
    display: flex;
    flex: none;
    gap: 6px;
    margin-left: 6px;
  }
  .button {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  .icon {
    width: 14px;
    height: 14px;
  }
  .dot {
    width: 9px;
    height: 9px;
    border-radius: 50%;
    background: var(--bad);
  }
  .danger .dot {
    border-radius: 2px;
    background: currentColor;
    animation: pulse 0.9s ease-in-out infinite alternate;
  }
  @keyframes pulse {
    to {
      opacity: 0.45;
    }
  }
  @media (width < 640px) {
    .label {
      position: absolute;
      clip-path: inset(50%);
    }
  }
`;

/** Starts and stops a session's recording, and downloads its report. */
class RecordButton extends LitElement {
  static override styles: CSSResultGroup = [theme, controlStyles, styles];
  static override properties = { recording: { attribute: false } };

  declare recording: SessionState['recording'];
  declare session: Session;
  declare complain: (problem: string) => void;
  #isSaving = false;

  protected override render(): TemplateResult {
    const isRunning = this.recording === 'running';
    return html`<button
        class="button small ${isRunning ? 'danger' : ''}"
        title=${isRunning ? 'This session is being recorded' : 'Record what you and the agent do, with a video'}
        @click=${() => this.#try(isRunning ? this.session.stopRecording() : this.#start())}
      >
        <span class="dot"></span><span class="label">${isRunning ? 'Stop recording' : 'Record'}</span>
      </button>
      <button
        class="button small ${this.recording === 'unsaved' ? 'primary' : ''}"
        title="Download this session’s report and Playwright test"
        aria-disabled=${this.#isSaving ? 'true' : nothing}
        @click=${() => this.#try(this.#save())}
      >
        ${icon('download')}<span class="label">${this.#isSaving ? 'Saving…' : 'Save report'}</span>
      </button>`;
  }

  async #start(): Promise<void> {
    if (this.recording === 'unsaved' && !confirm('The last recording has not been saved. Replace it?')) return;
    await this.session.startRecording();
  }

  async #save(): Promise<void> {
    if (this.#isSaving) return;
    this.#setSaving(true);
    try {
      // The app may have been opened as `localhost`, or through a forwarded port.
      const response = await fetch(new URL(await this.session.recordingUrl()).pathname);
      if (!response.ok) throw new Error(await response.text());
      const [, name = ''] = response.headers.get('content-disposition')?.split("''") ?? [];
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement('a'), { href, download: decodeURIComponent(name) }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
    } finally {
      this.#setSaving(false);
    }
  }

  #setSaving(isSaving: boolean): void {
    this.#isSaving = isSaving;
    this.requestUpdate();
  }

  #try(work: Promise<void>): void {
    work.catch((error: unknown) => this.complain(errorMessageOf(error)));
  }
}

customElements.define('porthole-record-button', RecordButton);

export const recordButton = (session: Session, { recording }: SessionState, complain: (problem: string) => void) =>
  html`<porthole-record-button
    .session=${session}
    .recording=${recording}
    .complain=${complain}
  ></porthole-record-button>`;
