// Decides what becomes of a page's request for a permission or to print: the person answers it, or it is refused.
import type { AskedPermission, Prompt } from '../../../../protocol/prompts.ts';
import type { Frame } from '../frames/frames.ts';
import { originOfFrame } from '../frames/origins.ts';
import type { PromptReport } from '../page-world/prompt-channel.ts';
import type { Site } from './site-permissions.ts';
import type { Tab } from './tab.ts';

/** The panels that show a tab. `ask` and `offerPrint` resolve when the person has answered, or at once if nobody can. */
export interface Audience {
  ask(name: AskedPermission, site: Site): Promise<void>;
  /** Resolves to whether the page was printed. */
  offerPrint(frame: Frame): Promise<boolean>;
  showNotification(text: string, frame: Frame): void;
}

export class PageRequests {
  audience: Audience | undefined;
  /** An agent has acted in the tab since the person last did, so what the page asks for is put down to the agent. */
  isAgentDriving = false;
  #hasPersonsPosition = false;

  constructor(
    private readonly tab: Pick<Tab, 'browser' | 'emulation' | 'frames' | 'pdfs' | 'session' | 'target'>,
    private readonly refuse: (prompt: Prompt) => void,
  ) {
    // A position is set for the whole tab, but the person gave it to one origin.
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId || !this.#hasPersonsPosition) return;
      this.#hasPersonsPosition = false;
      if (!tab.emulation.current.geolocation) tab.session.sendMayFail('Emulation.setGeolocationOverride', {});
    });
  }

  /** As in Chrome, a frame's permissions are those of the page's origin. */
  get site(): Site {
    return { browserContextId: this.tab.target.browserContextId, origin: originOfFrame(this.tab.frames.main) };
  }

  /** Resolves to whether the page's call should go on to the browser's own method. */
  async settle({ feature, url, standing, shown }: PromptReport, frame: Frame): Promise<boolean> {
    if (shown !== undefined) this.#show(shown, frame);
    else if (feature === 'print') return this.#print(frame);
    else if (feature === 'geolocation' || feature === 'notifications') await this.#permit(feature, standing, frame);
    else this.refuse({ feature, url });
    return true;
  }

  get #toAsk(): Audience | undefined {
    return this.isAgentDriving ? undefined : this.audience;
  }

  /** The page's own word that it has the permission is not enough. */
  #show(notification: string, frame: Frame): void {
    const { site } = this;
    if (originOfFrame(frame) === site.origin && this.tab.browser.permissions.isGranted(site, 'notifications'))
      this.audience?.showNotification(notification, frame);
  }

  async #print(frame: Frame): Promise<boolean> {
    if (await this.#toAsk?.offerPrint(frame)) return false;
    this.refuse({ feature: 'print' });
    // The browser's own method fires `afterprint`, which a page may wait for. It would crash the PDF viewer.
    return !this.tab.pdfs.around(frame);
  }

  async #permit(name: AskedPermission, standing: PromptReport['standing'], frame: Frame): Promise<void> {
    const { browser, emulation, session } = this.tab;
    const { site } = this;
    const isForeignFrame = name === 'notifications' && originOfFrame(frame) !== site.origin;
    if (standing === 'barred' || isForeignFrame || !/^https?:\/\//.test(site.origin))
      return standing === 'granted' ? undefined : this.refuse({ feature: name });
    if (!standing && !browser.permissions.choiceOf(site, name)) await this.#toAsk?.ask(name, site);
    const choice = browser.permissions.choiceOf(site, name);
    if (choice ? !choice.isAllowed : !standing) return this.refuse({ feature: name, url: choice && site.origin });
    if (!choice?.position || emulation.current.geolocation || this.site.origin !== site.origin) return;
    this.#hasPersonsPosition = true;
    await session.send('Emulation.setGeolocationOverride', { ...choice.position, accuracy: 10 });
  }
}
