import pLimit from 'p-limit';
import { HiddenTab } from '../cdp/hidden-tab.ts';
import { optional, type Session } from '../cdp/session.ts';
import type * as scratchPad from '../in-page/scratch-pad.ts';
import source from '../in-page/scratch-pad.ts?script';
import { MASK } from '../in-page/secret-report.ts';

/**
 * Headless Chromium keeps a clipboard of its own, apart from the machine's. It is reached through a blank tab that is
 * never announced, so that no page sees a copy or a paste that was not meant for it.
 */
export class Clipboard {
  /** The text that an agent last wrote, which must not be copied on to the person's clipboard. */
  lastWritten: string | undefined;
  /** Set while a copied secret is being replaced, which an agent's call must wait for. */
  concealing: Promise<unknown> | undefined;
  #concealed: string | undefined;
  readonly tab: HiddenTab;
  readonly #mutex = pLimit(1);

  constructor(private readonly browser: Session) {
    this.tab = new HiddenTab(browser, 'clipboard');
  }

  /** A page's own copy and paste buttons would otherwise wait on a prompt that nobody can see. */
  async allowIn(browserContextId?: string): Promise<void> {
    const allow = (name: string) =>
      optional(
        this.browser.send('Browser.setPermission', { permission: { name }, setting: 'granted', browserContextId }),
      );
    await Promise.all([allow('clipboard-read'), allow('clipboard-write')]);
  }

  read(): Promise<string> {
    return this.#mutex(() => this.#inBlankTab('paste', ''));
  }

  async write(text: string): Promise<void> {
    this.lastWritten = text;
    await this.#mutex(() => this.#inBlankTab('copy', text));
  }

  /** Replaces what was just copied out of a secret field with the mask, since agents and pages can read this clipboard. */
  conceal(secret: string): void {
    this.#concealed = secret;
    const concealing = (this.concealing = optional(this.write(MASK)).then(() => {
      if (this.concealing === concealing) this.concealing = undefined;
    }));
  }

  /** As `read`, but returns a concealed secret itself, for the person's own clipboard. */
  async readForPerson(): Promise<string> {
    const text = await this.read();
    return text === MASK ? (this.#concealed ?? text) : text;
  }

  async #inBlankTab(command: 'copy' | 'paste', text: string): Promise<string> {
    const { session, close } = await this.tab.open();
    try {
      const run = async (name: keyof typeof scratchPad) => {
        const expression = `${source};script.${name}(${JSON.stringify(text)})`;
        return String((await session.send('Runtime.evaluate', { expression })).result.value);
      };
      session.sendMayFail('Emulation.setFocusEmulationEnabled', { enabled: true });
      session.sendMayFail('Runtime.runIfWaitingForDebugger');
      await run('open');
      await session.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', commands: [command] });
      return await run('pasted');
    } finally {
      close();
    }
  }
}
