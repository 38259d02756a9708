import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { clip } from '../../../../protocol/quote.ts';
import { notePrompt } from './prompts.ts';
import type { Tab } from './tab.ts';

const MAX_ORIGINS = 100;
const MAX_ANSWERED = 1_000;
const MAX_REALM_CHARS = 200;
const MAX_HELD_REQUESTS = 200;
const HOLD_TIMEOUT_MS = 300_000;
/** A request this soon after the person's input is taken to be theirs. Once they have declined, a poll must not ask again. */
const CAUSED_WITHIN_MS = { atFirst: 30_000, onceDeclined: 1_000 };

export interface Credentials {
  username: string;
  password: string;
}

interface Challenge {
  url: string;
  realm: string;
}

/** A challenge whose requests wait for the person's answer. */
export interface HeldChallenge extends Challenge {
  /** The server has just refused a name and password. */
  isRefused: boolean;
  /** Lets the requests go on, with the credentials that have been offered or else to their 401. */
  release(how: 'answered' | 'declined' | 'abandoned'): void;
}

const originOf = ({ url }: Challenge) => new URL(url).origin;

/** Percent-decodes as a browser does: a `%` that starts no escape stays. */
const decoded = (part: string) => new URLSearchParams(`v=${part.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? '';

/** The credentials with which one tab answers HTTP authentication challenges. Chromium caches those that work. */
export class HttpAuth {
  /** The latest challenge that a frame or a request of the present page was left with. */
  unanswered: Challenge | undefined;
  held: HeldChallenge | undefined;
  /** Called when `held` or `unanswered` has changed. */
  onChange: (() => void) | undefined;
  readonly #waiting: (() => void)[] = [];
  readonly #declined = new BoundedMap<string, true>(MAX_ORIGINS);
  #personActedAt = -Infinity;
  readonly #byOrigin = new BoundedMap<string, Credentials>(MAX_ORIGINS);
  readonly #answered = new BoundedMap<string, Credentials>(MAX_ANSWERED);

  constructor(private readonly tab: Pick<Tab, 'session' | 'browser' | 'observe' | 'isAgentActing'>) {
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      this.held?.release('abandoned');
      this.unanswered = undefined;
      this.#declined.clear();
    });
  }

  notePerson(): void {
    this.#personActedAt = performance.now();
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

  /** Holds a frame's or a request's challenge if the person caused it. Any other fails at once, so no agent waits. */
  async ask(requestId: string, { url, realm }: Challenge): Promise<Credentials | undefined> {
    const challenge = { url, realm: clip(realm, MAX_REALM_CHARS) };
    const origin = originOf(challenge);
    const isDeclined = this.#declined.has(origin);
    const isPersons =
      performance.now() - this.#personActedAt < CAUSED_WITHIN_MS[isDeclined ? 'onceDeclined' : 'atFirst'];
    const mayWait = this.held ? originOf(this.held) === origin : isPersons;
    if (mayWait && !this.tab.isAgentActing && this.#waiting.length < MAX_HELD_REQUESTS) {
      this.held ??= this.#hold(challenge, this.#answered.has(requestId));
      this.onChange?.();
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
      const credentials = this.credentialsFor(requestId, origin);
      if (credentials) return credentials;
    } else if (!isDeclined && !(this.unanswered && originOf(this.unanswered) === origin)) {
      // A poll must not raise the same question again and again.
      this.unanswered = challenge;
      this.onChange?.();
    }
    notePrompt(this.tab, { feature: 'httpAuth', url: origin });
    return undefined;
  }

  #hold(challenge: Challenge, isRefused: boolean): HeldChallenge {
    const origin = originOf(challenge);
    const timer = setTimeout(() => release('abandoned'), HOLD_TIMEOUT_MS).unref();
    const release: HeldChallenge['release'] = (how) => {
      clearTimeout(timer);
      this.held = undefined;
      if (this.unanswered && originOf(this.unanswered) === origin) this.unanswered = undefined;
      if (how === 'declined') this.#declined.set(origin, true);
      if (how === 'answered') this.#declined.delete(origin);
      if (how !== 'abandoned') this.#personActedAt = how === 'answered' ? performance.now() : -Infinity;
      for (const resume of this.#waiting.splice(0)) resume();
      this.onChange?.();
    };
    return { ...challenge, isRefused, release };
  }
}
