import type { PageState, SiteRequest } from '../../../../protocol/panel-state.ts';
import type { AskedPermission, PromptFeature } from '../../../../protocol/prompts.ts';
import type { SiteAnswer } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import type { Frame } from '../frames/frames.ts';
import { originOfFrame } from '../frames/origins.ts';
import type { Audience } from '../tab/page-requests.ts';
import type { Site } from '../tab/site-permissions.ts';
import type { Tab } from '../tab/tab.ts';

/** Each completes "The page asked ...". */
const REFUSED: Partial<Record<PromptFeature, string>> = {
  camera: 'to use your camera',
  microphone: 'to use your microphone',
  screenShare: 'to share your screen',
  passkey: 'for a passkey or security key',
  identity: 'for your browser’s account chooser',
  device: 'for a USB, serial or Bluetooth device',
  payment: 'for your browser’s payment sheet',
  share: 'for your system’s share sheet',
  eyeDropper: 'to pick a colour from your screen',
  appLink: 'to open another app',
};

type Choice = Omit<SiteAnswer, 'request'>;

interface Waiting {
  request: SiteRequest;
  answered: Promise<Choice>;
  answer: (choice: Choice) => void;
}

/** A tab's permission and print cards, and its notices. A request waits only while some panel watches the tab. */
export class SiteRequests implements Audience {
  #notice: PageState['notice'];
  #lastId = 0;
  #watchers = 0;
  readonly #waiting = new Map<SiteRequest['feature'], Waiting>();
  /** What is not asked again until the person next acts, so that a page cannot keep them in a loop of cards. */
  readonly #answered = new Set<SiteRequest['feature']>();

  constructor(
    private readonly tab: Tab,
    private readonly changed: () => void,
  ) {
    tab.requests.audience = this;
    tab.log.onAppend((event) => {
      const asked = event.kind === 'prompt.refused' && !tab.requests.isAgentDriving && REFUSED[event.feature];
      if (asked) this.notify(`The page asked ${asked}. This browser cannot do that, so it was refused.`);
    });
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.#dismissAll();
    });
    tab.lifecycleListeners.add((change) => (change === 'crashed' || change === 'closed') && this.#dismissAll());
  }

  get state(): Pick<PageState, 'request' | 'notice'> {
    const [oldest] = this.#waiting.values();
    return { request: oldest?.request, notice: this.#notice };
  }

  /** Returns a function to call when the panel stops watching. */
  addWatcher(): () => void {
    this.#watchers += 1;
    return () => {
      if ((this.#watchers -= 1) === 0) this.#dismissAll();
    };
  }

  notePerson(): void {
    this.tab.requests.isAgentDriving = false;
    this.#answered.clear();
  }

  notify(text: string): void {
    if (!this.#watchers) return;
    this.#notice = { id: (this.#lastId += 1), text };
    this.changed();
  }

  showNotification(text: string, frame: Frame): void {
    this.notify(`Notification from ${originOfFrame(frame).replace(/^https?:\/\//, '')}: ${text}`);
  }

  async ask(name: AskedPermission, site: Site): Promise<void> {
    const { choice, position } = await this.#raise({ id: (this.#lastId += 1), feature: name, origin: site.origin });
    if (choice === 'dismiss') return;
    const isAllowed = choice === 'allow';
    const given = isAllowed && name === 'geolocation' ? position : undefined;
    await optional(this.tab.browser.permissions.choose(site, { name, isAllowed, position: given }));
  }

  async offerPrint(frame: Frame): Promise<boolean> {
    const { pdfs, requests } = this.tab;
    const scope = pdfs.around(frame) ? 'pdf' : frame.parent ? 'frame' : 'page';
    const asked = { id: (this.#lastId += 1), origin: requests.site.origin };
    return (await this.#raise({ ...asked, feature: 'print', frame: frame.id, scope })).choice === 'allow';
  }

  /** An answer to a request that has gone is dropped. */
  answer({ request, ...choice }: SiteAnswer): void {
    const waiting = [...this.#waiting.values()].find((each) => each.request.id === request);
    if (!waiting) return;
    this.#waiting.delete(waiting.request.feature);
    this.#answered.add(waiting.request.feature);
    waiting.answer(choice);
    this.changed();
  }

  /** Frames that ask for the same thing share one card. */
  #raise(request: SiteRequest): Promise<Choice> {
    const { feature } = request;
    if (!this.#watchers || this.#answered.has(feature)) return Promise.resolve({ choice: 'dismiss' });
    const earlier = this.#waiting.get(feature);
    if (earlier) return earlier.answered;
    let answer: Waiting['answer'] = () => undefined;
    const answered = new Promise<Choice>((resolve) => (answer = resolve));
    this.#waiting.set(feature, { request, answered, answer });
    this.changed();
    return answered;
  }

  #dismissAll(): void {
    for (const { request } of this.#waiting.values()) this.answer({ request: request.id, choice: 'dismiss' });
    this.#answered.clear();
  }
}
