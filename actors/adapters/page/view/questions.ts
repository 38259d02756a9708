import type { Protocol } from 'devtools-protocol';
import type { Asking, Question } from '../../../../protocol/panel-state.ts';
import type { Answer } from '../../../../protocol/viewer.ts';
import type { Observation } from '../../../../protocol/observations.ts';
import { optional } from '../cdp/session.ts';
import type { PageElement } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import type { HeldChallenge } from '../tab/http-auth.ts';
import type { Tab } from '../tab/tab.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { Screencast } from './screencast.ts';
import { challengeOf, loadSignedIn, offerCredentials } from './sign-in.ts';
import { areaOf, elementAt, focusedElement } from './hit-test.ts';

const MAX_MESSAGE_CHARS = 5_000;
/** How long a click's transient user activation lasts. */
export const ACTIVATION_MS = 5_000;

type Reply = Omit<Answer, 'uploads'>;

/** An answer, with the paths of the files that were uploaded for it. */
type Answered = Reply & { files: string[] };

interface Open {
  question: Question;
  settle(reply: Reply, files: string[]): Promise<unknown>;
  /** Called instead of `settle` if another question or a navigation takes this one away. */
  withdrawn?(): void;
}

export const siteNameOf = (url: string) => (URL.canParse(url) && new URL(url).host) || 'This page';

/** The browser's own UI that a screencast lacks: dialogs, HTTP sign-in, pickers, context menus and file choosers. */
export class Questions {
  /** What the latest context menu was opened on. */
  menuTarget: PageElement | undefined;
  #lastId = 0;
  #personActedAt = -Infinity;
  /** A pop-up or file chooser that the person opened. */
  #opened: Open | undefined;
  /** The question for each dialog or HTTP challenge, or `undefined` once it has been answered. */
  readonly #raised = new WeakMap<object, Open | undefined>();
  #signingInTo: string | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly screencast: Screencast,
    private readonly changed: () => void,
  ) {
    tab.log.onAppend((observation) => {
      if (observation.kind !== 'fileChooser') return;
      const isByPerson = !tab.isAgentActing && performance.now() - this.#personActedAt < ACTIVATION_MS;
      if (isByPerson) void optional(this.#askForFiles(observation));
    });
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      this.#show(undefined);
      if (!challengeOf(tab)) this.#signingInTo = undefined;
    });
    tab.session.onClose(() => this.#show(undefined));
    tab.httpAuth.onChange = changed;
  }

  get current(): Question | undefined {
    return this.#top()?.question;
  }

  nextId(): number {
    return (this.#lastId += 1);
  }

  notePerson(): void {
    this.#personActedAt = performance.now();
    this.tab.httpAuth.notePerson();
  }

  /** Resolves with undefined if the person declines, or the question is withdrawn. */
  ask(asking: Asking): Promise<Answered | undefined> {
    return new Promise((resolve) => {
      const settle: Open['settle'] = (reply, files) =>
        Promise.resolve(resolve(reply.accept ? { ...reply, files } : undefined));
      this.#show({ ...this.#open(asking, settle), withdrawn: () => resolve(undefined) });
    });
  }

  async answer(reply: Reply, files: string[]): Promise<void> {
    const open = this.#top();
    if (open?.question.id !== reply.question) return;
    if (open === this.#opened) this.#opened = undefined;
    this.notePerson();
    await optional(open.settle(reply, files));
    this.changed();
  }

  /** If the page has opened a native pop-up, closes it, and asks the panel to draw one in its place. */
  async lookForControl(): Promise<void> {
    const { session, frames } = this.tab;
    const world = (await focusedElement(frames.main))?.world;
    const found = await world?.call('openControl');
    if (!world || !found) return;
    const { id, control } = found;
    await world.call('closeControl', id);
    const area = await areaOf({ world, id }, this.screencast.pageScale);
    if (!area || session.closed) return;
    const set = (answer?: Answered) => answer && optional(world.call('setControl', id, answer.text ?? ''));
    void this.ask({ ...control, area }).then(set);
  }

  /** Asks before a page that an agent has tampered with is reloaded, so that the person can enter a secret. */
  askToReload(): void {
    const { privacy } = this.tab;
    const tabs = privacy.toReload;
    const cause = tabs.some((tab) => tab.privacy.tampering === 'authored') ? 'authored' : privacy.tampering;
    if (!cause) return;
    this.#show(
      this.#open({ kind: 'tampered', cause, otherTabs: tabs.length - 1 }, ({ accept }) => {
        if (accept) void privacy.reload();
        return Promise.resolve();
      }),
    );
  }

  /** `point` is in the page's viewport. */
  async lookForMenu(point: Point): Promise<void> {
    const element = await elementAt(this.tab.frames.main, point);
    const facts = await element?.world.call('menuFor', element.id);
    if (!element || !facts) return;
    this.menuTarget = element;
    const { pageScale } = this.screencast;
    const area = { x: point.x * pageScale, y: point.y * pageScale, width: 0, height: 0 };
    // The panel carries out every item itself, except for opening the image.
    const url = facts.image?.url;
    const open = (answer?: Answered) => (answer && url ? optional(element.world.call('openInNewTab', url)) : undefined);
    void this.ask({ kind: 'menu', area, ...facts }).then(open);
  }

  #show(open: Open | undefined): void {
    this.#opened?.withdrawn?.();
    this.#opened = open;
    this.changed();
  }

  #top(): Open | undefined {
    const dialog = this.tab.dialogs.open;
    if (dialog) return this.#once(dialog, () => this.#askDialog(dialog));
    const { held } = this.tab.httpAuth;
    if (held && !this.#opened) return this.#once(held, () => this.#askHeldSignIn(held));
    const challenge = challengeOf(this.tab);
    return this.#opened ?? (challenge && this.#once(challenge.request, () => this.#askSignIn(challenge)));
  }

  #once(cause: object, ask: () => Open): Open | undefined {
    if (!this.#raised.has(cause)) this.#raised.set(cause, ask());
    return this.#raised.get(cause);
  }

  #open(asking: Asking, settle: Open['settle']): Open {
    return { question: { ...asking, id: this.nextId() }, settle };
  }

  #askDialog({ type, url, message, defaultPrompt = '' }: Protocol.Page.JavascriptDialogOpeningEvent): Open {
    const words = { message: clip(message, MAX_MESSAGE_CHARS), preset: clip(defaultPrompt, MAX_MESSAGE_CHARS) };
    const { dialogs } = this.tab;
    const asking = {
      kind: 'dialog',
      dialogType: type,
      site: siteNameOf(url),
      isRepeat: dialogs.isFollowing,
      ...words,
    } as const;
    return this.#open(asking, ({ accept, text, stopsDialogs }) =>
      stopsDialogs ? dialogs.cutOff() : dialogs.answerForPerson(accept, text),
    );
  }

  #askHeldSignIn(held: HeldChallenge): Open {
    const { url, realm, isRefused: refused } = held;
    const asking = { kind: 'signIn', site: siteNameOf(url), realm, refused, reloads: false } as const;
    return this.#open(asking, ({ accept, text: username = '', password = '' }) => {
      if (accept) offerCredentials(this.tab, url, { username, password });
      return Promise.resolve(held.release(accept ? 'answered' : 'declined'));
    });
  }

  #askSignIn({ request, realm }: NonNullable<ReturnType<typeof challengeOf>>): Open {
    const { url } = request;
    const reloads = request === this.tab.httpAuth.unanswered;
    const asking = {
      kind: 'signIn',
      site: siteNameOf(url),
      realm,
      refused: this.#signingInTo === url,
      reloads,
    } as const;
    return this.#open(asking, async ({ accept, text: username = '', password = '' }) => {
      this.#raised.set(request, undefined);
      this.#signingInTo = accept ? url : undefined;
      if (!accept) return;
      offerCredentials(this.tab, url, { username, password });
      await loadSignedIn(this.tab);
    });
  }

  async #askForFiles({ frameId, backendNodeId }: Observation<'fileChooser'>): Promise<void> {
    const world = await this.tab.frames.get(frameId)?.world();
    if (!world || backendNodeId === undefined) return;
    const chooser = await world.withNode(backendNodeId, (input) => world.call('chooserFor', input));
    if (!chooser) return;
    const files = (await this.ask({ kind: 'files', ...chooser }))?.files;
    if (files?.length) await world.session.send('DOM.setFileInputFiles', { files, backendNodeId });
    else await world.withNode(backendNodeId, (input) => world.call('cancelChooser', input));
  }
}
