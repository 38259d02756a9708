import { PortholeError } from '../../../../protocol/errors.ts';
import type { Found, MenuImage, PageState, SiteInformation } from '../../../../protocol/panel-state.ts';
import type { AskedPermission } from '../../../../protocol/prompts.ts';
import { maskAddresses } from '../../../../protocol/redaction/addresses.ts';
import { formatRoute } from '../../../../protocol/routes.ts';
import type { Answer, DeviceChoice, Move, PageInput, Room, SiteAnswer, ZoomStep } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin, within } from '../cdp/waiting.ts';
import type { Frame } from '../frames/frames.ts';
import type { Point } from '../in-page/geometry.ts';
import { unstick } from '../tab/unstick.ts';
import type { Tab } from '../tab/tab.ts';
import { CONTROL_BIT, keepsShortcut, META_BIT } from './default-action.ts';
import { inspect } from './devtools-bridge.ts';
import type { Display } from './display.ts';
import { dropFiles } from './drop.ts';
import { EnteredAddress } from './entered-address.ts';
import { Finder } from './finder.ts';
import { InputForwarder } from './input-forwarder.ts';
import type { ScreencastClient, Inspection, LivePage, Search } from '../live.ts';
import { readImage } from './menu-image.ts';
import { PageFacts } from './page-facts.ts';
import { printForPerson } from './person-print.ts';
import { Questions, siteNameOf } from './questions.ts';
import { Screencast } from './screencast.ts';
import type { PersonSteps } from './person-steps.ts';
import { SiteRequests } from './site-requests.ts';
import { siteOf } from './site.ts';
import { Suggestions } from './suggestions.ts';
import { areaOf } from './hit-test.ts';
import { Viewport } from './viewport.ts';

/** A page that takes longer over its `beforeunload` handlers is stuck, and closes without a question. */
const UNLOAD_TIMEOUT_MS = 2_000;
const DROP_TIMEOUT_MS = 10_000;

export class CdpLivePage implements LivePage {
  readonly id: string;
  readonly #facts: PageFacts;
  readonly #screencast: Screencast;
  readonly #questions: Questions;
  readonly #suggestions: Suggestions;
  readonly #requests: SiteRequests;
  readonly #input: InputForwarder;
  readonly #entered: EnteredAddress;
  readonly #viewport: Viewport;
  #pointed: { at: Tab['pointer']; point?: Point } = { at: undefined };

  constructor(
    private readonly tab: Tab,
    private readonly steps: PersonSteps,
    display: Display,
  ) {
    this.id = tab.id;
    this.#facts = new PageFacts(tab);
    this.#entered = new EnteredAddress(tab, this.#facts.announce);
    this.#screencast = new Screencast(tab);
    this.#viewport = new Viewport(tab, display, this.#screencast, this.#facts.announce);
    this.#questions = new Questions(tab, this.#screencast, this.#facts.announce);
    this.#suggestions = new Suggestions(tab, this.#screencast, this.#questions, this.#facts.announce);
    this.#requests = new SiteRequests(tab, this.#facts.announce);
    this.#input = new InputForwarder(tab, this.#screencast, this.#questions, this.#suggestions, steps);
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) tab.pointer = undefined;
    });
  }

  get state(): PageState {
    const { crashed } = this.tab;
    const pointer = this.#agentPointer();
    const { pageScale } = this.#screencast;
    return {
      ...this.#facts.current,
      enteredUrl: this.#entered.url,
      ...this.#requests.state,
      crashed,
      isExpired: this.tab.submissions.isExpired,
      ...this.#viewport.state,
      user: this.tab.user.name,
      routes: this.#routes(),
      question: this.#questions.current ?? this.#suggestions.current,
      pointer: pointer && { x: pointer.x * pageScale, y: pointer.y * pageScale },
    };
  }

  get icon(): string | undefined {
    return this.#facts.icon;
  }

  watch(changed: () => void): () => void {
    const stops = [this.#facts.watch(changed), this.#requests.addWatcher()];
    return () => stops.forEach((stop) => stop());
  }

  show(client: ScreencastClient): () => void {
    this.#viewport.setShown(true);
    const stop = this.#screencast.add(client);
    return () => {
      stop();
      this.#viewport.setShown(this.#screencast.isShown);
    };
  }

  fit(room: Room | undefined): void {
    this.#viewport.fit(room);
  }

  zoom(step: ZoomStep): void {
    this.#viewport.zoom(step);
  }

  setDevice(choice: DeviceChoice): Promise<void> {
    return this.#viewport.setDevice(choice);
  }

  search(report: (found: Found | undefined) => void): Search {
    return new Finder(this.tab, this.#screencast, report);
  }

  keepsShortcut(press: () => void): Promise<boolean> {
    return keepsShortcut(this.tab.frames.main, press);
  }

  input(input: PageInput, from: ScreencastClient): void {
    const isLooking = input.type === 'wheel' || (input.type === 'mouse' && input.action === 'move');
    this.tab.user.isUsedByPerson ||= !isLooking;
    if (!isLooking && !('action' in input && input.action === 'up')) this.#requests.notePerson();
    if (input.type === 'wheel' && input.modifiers & (CONTROL_BIT | META_BIT)) void this.#viewport.wheel(input);
    else this.#input.take(input, from);
    for (const observer of this.tab.observers) observer.personActed(input);
    // The page moves from under the agent's pointer.
    if (input.type !== 'wheel' || !this.tab.pointer) return;
    this.tab.pointer = undefined;
    this.#facts.announce();
  }

  async answer(answer: Omit<Answer, 'uploads'>, files: string[]): Promise<void> {
    this.tab.user.isUsedByPerson = true;
    this.#requests.notePerson();
    if (answer.question === this.#suggestions.current?.id) {
      if (answer.text !== undefined) await this.steps.beforeEdit();
      return this.#suggestions.answer(answer.question, answer.text);
    }
    await this.steps.beforeAnswer(this.#questions.current, answer);
    return this.#questions.answer(answer, files);
  }

  async drop({ x, y }: Point, files: string[]): Promise<void> {
    const { pageScale } = this.#screencast;
    this.tab.user.isUsedByPerson = true;
    this.#questions.notePerson();
    const dropping = dropFiles(this.tab, { x: x / pageScale, y: y / pageScale }, files);
    // The page may answer the drop with a dialog, which holds up the reply.
    if (!(await within(DROP_TIMEOUT_MS, optional(dropping), () => true)))
      throw new PortholeError(
        'ELEMENT_NOT_ACTIONABLE',
        'The page takes no files there. Use its drop zone or its file chooser.',
      );
  }

  menuImage(): Promise<MenuImage> {
    return readImage(this.#questions.menuTarget);
  }

  async navigate(url: string): Promise<void> {
    this.tab.user.isUsedByPerson = true;
    const address = this.tab.httpAuth.takeFrom(url);
    await this.#entered.load(
      address,
      this.#prepareToLeave().then(() => this.steps.beforeNavigation('navigate', address)),
    );
  }

  async go(move: Move): Promise<void> {
    const { session } = this.tab;
    this.#entered.abandon();
    if (move === 'stop') return session.sendMayFail('Page.stopLoading');
    if (move === 'reload' || move === 'reloadAfresh') return this.#reload(move === 'reloadAfresh');
    await this.#prepareToLeave();
    await this.steps.beforeNavigation(move);
    const history = await optional(session.send('Page.getNavigationHistory'));
    const entry = history?.entries[history.currentIndex + (move === 'back' ? -1 : 1)];
    if (entry) session.sendMayFail('Page.navigateToHistoryEntry', { entryId: entry.id });
  }

  async mayClose(onAsk: () => void): Promise<boolean> {
    const { dialogs, frames, crashed } = this.tab;
    if (crashed) return true;
    await dialogs.cutOff();
    // The last keys may be what makes the page object.
    const objects = async (frame: Frame) => {
      await this.#input.allHandled;
      return (await frame.world()).call('objectsToUnload');
    };
    const objections = await Promise.all(
      frames.main.family().map((frame) => tryWithin(UNLOAD_TIMEOUT_MS, objects(frame))),
    );
    if (!objections.includes(true)) return true;
    onAsk();
    return (await this.#questions.ask({ kind: 'close' })) !== undefined;
  }

  site(): Promise<SiteInformation> {
    return siteOf(this.tab);
  }

  answerSite(answer: SiteAnswer): void {
    this.#requests.answer(answer);
  }

  resetPermission(name: AskedPermission): Promise<void> {
    return this.tab.browser.permissions.reset(this.tab.requests.site, name);
  }

  print(frame?: string): Promise<Uint8Array> {
    return printForPerson(this.tab, frame, (text) => this.#requests.notify(text));
  }

  inspect(listener: Parameters<LivePage['inspect']>[0]): Promise<Inspection> {
    return inspect(this.tab, listener, (ignoreCache) => this.#reload(ignoreCache));
  }

  /** `agreedFor` is the loader id of the page whose form the person has agreed to send again. */
  async #reload(ignoreCache: boolean, agreedFor?: string): Promise<void> {
    const { session, submissions, frames, dialogs } = this.tab;
    const mustAsk = () => submissions.isFormResult && frames.main.loaderId !== agreedFor;
    await (mustAsk() ? dialogs.cutOff() : this.#prepareToLeave());
    if (!mustAsk()) await this.steps.beforeNavigation('reload');
    if (!mustAsk()) return session.sendMayFail('Page.reload', { ignoreCache });
    const { loaderId, url } = frames.main;
    const asked = this.#questions.ask({ kind: 'resubmit', site: siteNameOf(url) });
    void optional(asked.then((answer) => answer && this.#reload(ignoreCache, loaderId)));
  }

  #routes(): PageState['routes'] {
    const { routing, privacy } = this.tab;
    const rules = routing.rules?.inForce.map(({ route }) => maskAddresses(formatRoute(route)));
    return rules?.length ? { rules: rules.reverse(), isPaused: privacy.pausesRoutes } : undefined;
  }

  /** A field's position is measured lazily, so that agents pay nothing for it. Until then the last point is used. */
  #agentPointer(): Point | undefined {
    const at = this.tab.pointer;
    if (at === this.#pointed.at) return this.#pointed.point;
    if (!at || !('world' in at)) return (this.#pointed = { at, point: at }).point;
    const pointed = (this.#pointed = { ...this.#pointed, at });
    void optional(areaOf(at, 1)).then((area) => {
      pointed.point = area && { x: area.x + 0.8 * area.width, y: area.y + area.height / 2 };
      this.#facts.announce();
    });
    return pointed.point;
  }

  /** A dialog, a stalled navigation or a stuck script would each keep the page from being left. */
  async #prepareToLeave(): Promise<void> {
    this.#requests.notePerson();
    const { session, dialogs, frames, crashed } = this.tab;
    this.#questions.notePerson();
    await dialogs.cutOff();
    if (frames.main.pending) await optional(session.send('Page.stopLoading'));
    if (!crashed) await unstick({ tab: this.tab, wait: (work) => work }, { toLeave: true });
  }
}
