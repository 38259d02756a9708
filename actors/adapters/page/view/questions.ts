import type { Protocol } from 'devtools-protocol';
import type { Asking, Question } from '../../../../protocol/panel-state.ts';
import type { Answer } from '../../../../protocol/viewer.ts';
import type { Observation } from '../../../../protocol/observations.ts';
import { optional } from '../cdp/session.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Tab } from '../tab/tab.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { Screencast } from './screencast.ts';
import { challengeOf, signIn } from './sign-in.ts';
import { areaOf, elementAt, focusedElement } from './hit-test.ts';

const MAX_MESSAGE_CHARS = 5_000;
/** How long a click's transient user activation lasts. */
const ACTIVATION_MS = 5_000;

type Reply = Omit<Answer, 'uploads'>;

interface Open {
  question: Question;
  settle(reply: Reply, files: string[]): Promise<unknown>;
}

const siteOf = (url: string) => (URL.canParse(url) && new URL(url).host) || 'This page';

/** The browser's own UI that a screencast lacks: dialogs, HTTP sign-in, pickers, context menus and file choosers. */
export class Questions {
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
      const isByPerson = !tab.watch && performance.now() - this.#personActedAt < ACTIVATION_MS;
      if (isByPerson) void optional(this.#askForFiles(observation));
    });
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      this.#opened = undefined;
      if (!challengeOf(tab)) this.#signingInTo = undefined;
    });
  }

  get current(): Question | undefined {
    return this.#top()?.question;
  }

  notePerson(): void {
    this.#personActedAt = performance.now();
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
    this.#opened = this.#open({ ...control, area }, async ({ accept, text = '' }) => {
      if (accept) await world.call('setControl', id, text);
    });
    this.changed();
  }

  /** Asks before a page that an agent has tampered with is reloaded, so that the person can enter a secret. */
  askToReload(): void {
    const { privacy } = this.tab;
    const tabs = privacy.toReload;
    const cause = tabs.some((tab) => tab.privacy.tampering === 'authored') ? 'authored' : privacy.tampering;
    if (!cause) return;
    this.#opened = this.#open({ kind: 'tampered', cause, otherTabs: tabs.length - 1 }, ({ accept }) => {
      if (accept) void privacy.reload();
      return Promise.resolve();
    });
    this.changed();
  }

  /** `point` is in the page's viewport. */
  async lookForMenu(point: Point): Promise<void> {
    const element = await elementAt(this.tab.frames.main, point);
    const facts = await element?.world.call('menuFor', element.id);
    if (!facts) return;
    const { pageScale } = this.screencast;
    const area = { x: point.x * pageScale, y: point.y * pageScale, width: 0, height: 0 };
    // The panel carries out the chosen item itself.
    this.#opened = this.#open({ kind: 'menu', area, ...facts }, () => Promise.resolve());
    this.changed();
  }

  #top(): Open | undefined {
    const dialog = this.tab.dialogs.open;
    if (dialog) return this.#once(dialog, () => this.#askDialog(dialog));
    const challenge = challengeOf(this.tab);
    return this.#opened ?? (challenge && this.#once(challenge.request, () => this.#askSignIn(challenge)));
  }

  #once(cause: object, ask: () => Open): Open | undefined {
    if (!this.#raised.has(cause)) this.#raised.set(cause, ask());
    return this.#raised.get(cause);
  }

  #open(asking: Asking, settle: Open['settle']): Open {
    return { question: { ...asking, id: (this.#lastId += 1) }, settle };
  }

  #askDialog({ type, url, message, defaultPrompt = '' }: Protocol.Page.JavascriptDialogOpeningEvent): Open {
    const words = { message: clip(message, MAX_MESSAGE_CHARS), preset: clip(defaultPrompt, MAX_MESSAGE_CHARS) };
    return this.#open({ kind: 'dialog', dialogType: type, site: siteOf(url), ...words }, ({ accept, text }) =>
      this.tab.session.send('Page.handleJavaScriptDialog', { accept, promptText: text }),
    );
  }

  #askSignIn({ request, realm }: NonNullable<ReturnType<typeof challengeOf>>): Open {
    const { url } = request;
    const asking = { kind: 'signIn', site: siteOf(url), realm, refused: this.#signingInTo === url } as const;
    return this.#open(asking, async ({ accept, text: username = '', password = '' }) => {
      this.#raised.set(request, undefined);
      this.#signingInTo = accept ? url : undefined;
      if (accept) await signIn(this.tab, url, { username, password });
    });
  }

  async #askForFiles({ frameId, backendNodeId, isMultiple }: Observation<'fileChooser'>): Promise<void> {
    const world = await this.tab.frames.get(frameId)?.world();
    if (!world || backendNodeId === undefined) return;
    const id = await world.adopt(backendNodeId);
    // Pages often click an input that they never put in the document.
    const accept = id === undefined ? '' : ((await optional(world.call('acceptedFiles', id))) ?? '');
    this.#opened = this.#open({ kind: 'files', multiple: isMultiple, accept }, async (reply, files) => {
      if (reply.accept) await world.session.send('DOM.setFileInputFiles', { files, backendNodeId });
    });
    this.changed();
  }
}
