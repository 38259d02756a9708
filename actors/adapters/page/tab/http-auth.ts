import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { clip } from '../../../../protocol/quote.ts';
import { notePrompt } from './prompts.ts';
import type { Tab } from './tab.ts';

const MAX_ORIGINS = 100;
const MAX_ANSWERED = 1_000;
const MAX_REALM_CHARS = 200;

export interface Credentials {
  username: string;
  password: string;
}

export interface Challenge {
  url: string;
  realm: string;
}

/** Percent-decodes as a browser does: a `%` that starts no escape stays. */
const decoded = (part: string) => new URLSearchParams(`v=${part.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? '';

/** The credentials with which one tab answers HTTP authentication challenges. Chromium caches those that work. */
export class HttpAuth {
  /** The latest challenge that a frame or a request of the present page was left with. */
  unanswered: Challenge | undefined;
  readonly #byOrigin = new BoundedMap<string, Credentials>(MAX_ORIGINS);
  readonly #answered = new BoundedMap<string, Credentials>(MAX_ANSWERED);

  constructor(private readonly tab: Pick<Tab, 'session' | 'browser' | 'observe'>) {
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.unanswered = undefined;
    });
  }

  offer(url: string, credentials: Credentials): void {
    this.#byOrigin.set(new URL(url).origin, credentials);
  }

  /** Offers the credentials in an address, and returns it without them: they would make a relative `fetch` throw. */
  takeFrom(address: string): string {
    const url = URL.canParse(address) && new URL(address);
    // The person's own browser answers challenges by itself.
    if (!url || !(url.username || url.password) || this.tab.browser.isOwnBrowser) return address;
    this.offer(address, { username: decoded(url.username), password: decoded(url.password) });
    url.username = url.password = '';
    return url.href;
  }

  /** Returns undefined if there are none for the origin, or if it has just refused them for this request. */
  credentialsFor(requestId: string, origin: string): Credentials | undefined {
    const credentials = this.#byOrigin.get(origin);
    if (!credentials || this.#answered.get(requestId) === credentials) return undefined;
    this.#answered.set(requestId, credentials);
    return credentials;
  }

  noteUnanswered({ url, realm }: Challenge): void {
    const { origin } = new URL(url);
    // A poll must not raise the same question again and again.
    if (!this.unanswered || new URL(this.unanswered.url).origin !== origin)
      this.unanswered = { url, realm: clip(realm, MAX_REALM_CHARS) };
    notePrompt(this.tab, { feature: 'httpAuth', url: origin });
  }
}
