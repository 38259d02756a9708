// Masking cannot stop a script, so an agent's scripts and the person's secrets are kept out of each other's documents.
import { setTimeout as sleep } from 'node:timers/promises';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { Tampering } from '../../../../protocol/panel-state.ts';
import { optional } from '../cdp/session.ts';
import { originOfFrame, siteOf } from '../frames/origins.ts';
import type { Frame } from '../frames/frames.ts';
import { withClosedRoots } from '../frames/closed-roots.ts';
import type { Tab } from './tab.ts';

const RELOAD_TIMEOUT_MS = 30_000;
const RETRY_MS = 5;

/**
 * Whether an agent has tampered with a tab's page, and whether the person has entered a secret in it. Both hold for
 * the page with all its frames, until its main document is replaced. The back/forward cache is off, so none returns.
 */
export class Privacy {
  /** The person has control of the tab, or is asked to take it. */
  isPrivate = false;
  holdsSecret = false;
  /** How many of the person's keys and pastes are on their way to the page, or may yet report a secret. */
  inputsInFlight = 0;
  /** The same object for all tabs that can get at each other's windows, through `opener` and `window.open`. */
  readonly #group: object;
  #tampering: Tampering | undefined;
  #isReloading = false;
  /** The document was loaded afresh for the person to enter a secret, so no `browser_route` rule applies in it. */
  #isRouteFree = false;
  #mockedLoaderId: string | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly tabs: () => Tab[],
  ) {
    const { openerId, canAccessOpener } = tab.target;
    const opener = canAccessOpener ? tabs().find(({ target }) => target.targetId === openerId)?.privacy : undefined;
    this.#group = opener ? opener.#group : {};
    // A pop-up starts as a blank document of its opener's origin.
    this.#tampering = opener?.tampering && 'script';
  }

  get tampering(): Tampering | undefined {
    return this.#tampering;
  }

  get isReloading(): boolean {
    return this.#isReloading;
  }

  /** This tab and the others whose tampering could reach it, which must all be reloaded together. */
  get toReload(): Tab[] {
    const tabs = new Set([this.tab]);
    for (const { privacy } of tabs)
      for (const other of privacy.#reachable()) if (other.privacy.tampering) tabs.add(other);
    return [...tabs];
  }

  /** Marks this page, and every page that it can script. */
  markTampered(tampering: Tampering): void {
    this.#tampering ??= tampering;
    for (const { privacy } of this.#reachable()) if (!privacy.tampering) privacy.markTampered('script');
  }

  /** A mock or an added header has had a part in the main frame's navigation with this id. */
  markNextDocument(loaderId: string | undefined): void {
    this.#mockedLoaderId = loaderId ?? this.#mockedLoaderId;
  }

  /** Call when any frame of the tab has a new document. */
  noteDocument(frame: Frame): void {
    if (!frame.parent) {
      const isAuthored = frame.url.startsWith('data:') || (frame.url.startsWith('blob:') && this.#tampering);
      this.#tampering = isAuthored ? 'authored' : frame.loaderId === this.#mockedLoaderId ? 'mock' : undefined;
      this.#isRouteFree = this.#isReloading;
      this.holdsSecret = this.#isReloading = false;
    }
    for (const { privacy } of [this.tab, ...this.#reachable()])
      if (privacy.tampering && !privacy.#isReloading) privacy.markTampered(privacy.tampering);
  }

  /** Whether the person's input could still turn out to have entered a secret that a script here could read. */
  get awaitsInput(): boolean {
    return [this.tab, ...this.#reachable()].some(({ privacy }) => privacy.inputsInFlight > 0);
  }

  /** Resolves when `awaitsInput` is false, or after `timeoutMs`. */
  async untilInputHandled(timeoutMs: number): Promise<void> {
    for (const endAt = performance.now() + timeoutMs; this.awaitsInput && performance.now() < endAt;)
      await sleep(RETRY_MS);
  }

  /** Whether no `browser_route` rule may apply in this page. Nor may one while `awaitsInput`. */
  get pausesRoutes(): boolean {
    return this.isPrivate || this.routeRefusal !== undefined;
  }

  get routeRefusal(): PortholeError | undefined {
    const refusal = this.#refusal('A mock', 'Go on without one');
    if (refusal || !(this.#isReloading || this.#isRouteFree)) return refusal;
    return new PortholeError(
      'BLOCKED_BY_POLICY',
      'This page was loaded afresh for the person to enter a secret, so no mock applies in it. Let them finish, then use browser_reload.',
    );
  }

  /** Throws unless an agent may run a script in this page now, and otherwise marks the page. */
  admitScript(): void {
    const instead = 'Read the page with browser_snapshot or browser_get_text';
    const refusal = this.#refusal('A script', instead);
    if (refusal) throw refusal;
    if (this.awaitsInput)
      throw new PortholeError(
        'USER_HAS_CONTROL',
        `The person is typing in this page. ${instead}, or try again shortly.`,
      );
    this.markTampered('script');
  }

  #refusal(what: 'A script' | 'A mock', instead: string): PortholeError | undefined {
    const reachable = this.#reachable();
    const controlled = this.tabs().find(
      (other) =>
        other !== this.tab && other.privacy.isPrivate && (reachable.includes(other) || this.#sharesSite(other)),
    );
    if (controlled)
      return new PortholeError(
        'USER_HAS_CONTROL',
        `The person has, or is asked to take, control of tab ${controlled.id}, which is on the same site. ${what} here could read what they enter. ${instead}, or try again when they have handed back.`,
      );
    const holder = [this.tab, ...reachable].find(({ privacy }) => privacy.holdsSecret);
    if (holder) {
      const where = holder === this.tab ? 'this page' : `tab ${holder.id}, which this page can script`;
      return new PortholeError(
        'BLOCKED_BY_POLICY',
        `The person entered a password, a card or a code in ${where}, and ${what.toLowerCase()} could read it. ${instead}. Scripts and mocks work again after browser_reload of tab ${holder.id}, or once it has left that page.`,
      );
    }
    return undefined;
  }

  /** Reloads a tampered page that has a secret field, unless that could lose something. */
  async reloadIfHarmless(): Promise<void> {
    const tabs = this.toReload;
    const isIrreplaceable = ({ privacy, submissions }: Tab) =>
      privacy.tampering === 'authored' || submissions.isFormResult;
    if (!this.#tampering || tabs.some(isIrreplaceable)) return;
    const { loaderId } = this.tab.frames.main;
    const [own = [], ...others] = await Promise.all(tabs.map(formStatesOf));
    const mayHaveDraft = [own, ...others].flat().some((state) => state?.hasDraft ?? true);
    const { main } = this.tab.frames;
    const isUnchanged = main.loaderId === loaderId && !main.pending && this.isPrivate && !this.#isReloading;
    if (isUnchanged && !mayHaveDraft && own.some((state) => state?.hasSecretField)) await this.reload();
  }

  async reload(): Promise<void> {
    await Promise.all(this.toReload.map(({ privacy }) => optional(privacy.#reloadOwn())));
  }

  async #reloadOwn(): Promise<void> {
    const { session, frames, changes, browser, dialogs, submissions } = this.tab;
    this.#isReloading = true;
    // A reload would send the form again.
    if (submissions.isFormResult) session.sendMayFail('Page.navigate', { url: frames.main.url.replace(/#.*/, '') });
    else session.sendMayFail('Page.reload');
    // At a `beforeunload` dialog the person may choose to stay.
    const isOver = () => !this.#isReloading || session.closed || dialogs.open !== undefined;
    await changes.until(isOver, RELOAD_TIMEOUT_MS, browser.ended);
    this.#isReloading = false;
  }

  /** The other tabs that this page can script, and that can script it. */
  #reachable(): Tab[] {
    const related = this.tabs().filter((other) => other !== this.tab && other.privacy.#group === this.#group);
    if (!related.length) return [];
    const originsOf = ({ frames }: Tab) => frames.main.family().map(originOfFrame);
    const own = originsOf(this.tab);
    // A blank tab's address does not say whose origin it has.
    return related.filter((other) =>
      originsOf(other).some((origin) => own.includes(origin) || origin === 'about:' || own.includes('about:')),
    );
  }

  #sharesSite({ frames: theirs }: Tab): boolean {
    const shows = (page: Frame, site: string) => site !== 'about:' && page.family().map(siteOf).includes(site);
    const own = this.tab.frames.main;
    return shows(own, siteOf(theirs.main)) || shows(theirs.main, siteOf(own));
  }
}

const formStatesOf = ({ frames }: Tab) =>
  Promise.all(
    frames.main
      .family()
      .map((frame) => frame.ifResponsive((world) => withClosedRoots(world, () => world.call('formState')))),
  );
