import { attentionDelays, type QueuedRequest } from '../../machines/attention.ts';
import { ignore } from '../../protocol/abort.ts';
import type { EventOf } from '../../protocol/events.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, Self, View } from '../runtime/system.ts';

/** How a request ended, other than by its agent's withdrawing it. */
export type RequestEnding = 'handedBack' | 'lapsed' | 'expired';

/** A handoff or a pick, with what the chart must not know of it. */
export interface PersonRequest extends QueuedRequest {
  session: string;
  prompt: string | undefined;
  /** Its turn has come, and its tab is on show. */
  start(): void;
  /** Its agent has asked again since it started. */
  renew?(): void;
  finish(ending: RequestEnding): void;
}

interface AttentionHooks {
  show(tab: string): void;
  focusSession(session: string): void;
  hasCaret(tab: string): Promise<boolean> | undefined;
}

/**
 * The attention actor. The person's input and agents' requests reach it synchronously, not over the bus, so that each
 * key is routed by a state that includes the click before it.
 */
export class Attention {
  readonly #self: Self<'attention'>;
  readonly #requests = new Map<string, PersonRequest>();
  #isAllowed = false;
  #stopWatchingCaret: () => void = ignore;

  constructor(
    private readonly runtime: Runtime,
    workspace: string,
    private readonly hooks: AttentionHooks,
  ) {
    const effects: Effects<'attention'> = {
      delays: attentionDelays(runtime.timings),
      actions: {
        show: (_, { tab }) => hooks.show(tab),
        focusSession: (_, { session }) => hooks.focusSession(session),
        allow: () => (this.#isAllowed = true),
        watchCaret: ({ context }) => this.#watchCaret(context.chosen ?? ''),
        stopWatchingCaret: () => this.#stopWatchingCaret(),
        startRequest: ({ context: { active } }) => {
          if (!active) return;
          hooks.show(active.tab);
          this.#requests.get(active.request)?.start();
        },
        renewRequest: ({ context }) => this.#requests.get(context.active?.request ?? '')?.renew?.(),
        finishRequest: (_, { request, isHandedBack }) => this.#finish(request, isHandedBack ? 'handedBack' : 'lapsed'),
        expire: (_, { request }) => {
          this.#finish(request, 'expired');
          this.withdraw(request);
        },
      },
    };
    this.#self = runtime.system.spawn('attention', workspace, effects, undefined);
  }

  get state(): View<'attention'>['state'] {
    return this.#self.state;
  }

  /** Whether the person has control, has just used a page, or has left their caret in one. */
  get isBusy(): boolean {
    return !this.state.matches({ person: 'idle', control: 'shared' });
  }

  /** The request that the person has now. */
  get active(): PersonRequest | undefined {
    return this.#requests.get(this.state.context.active?.request ?? '');
  }

  /** The requests that wait for their turn, oldest first. */
  get queued(): PersonRequest[] {
    return this.state.context.queue.flatMap(({ request }) => this.#requests.get(request) ?? []);
  }

  send(event: EventOf<'attention'>): void {
    this.#self.send(event);
  }

  /** Keys never follow a switch of tab that the person did not make. */
  takesKeys(tab: string): boolean {
    return (this.state.context.chosen ?? tab) === tab;
  }

  /** Whether an agent may now close or replace this tab, or with null, hide or destroy them all. */
  mayRemove(tab: string | null): boolean {
    this.#isAllowed = false;
    this.send({ type: 'agent.wouldRemove', tab });
    return this.#isAllowed;
  }

  /** Queues a request, or keeps one from expiring. */
  ask(asked: PersonRequest): void {
    const { request, kind, tab } = asked;
    this.#requests.set(request, asked);
    this.send({ type: 'request.made', request, kind, tab });
  }

  /** Takes a request out of the queue, or gives up its turn. Its `finish` is not called. Idempotent. */
  withdraw(request: string): void {
    this.#requests.delete(request);
    this.send({ type: 'request.ended', request, isHandedBack: false });
  }

  #finish(id: string, ending: RequestEnding): void {
    const request = this.#requests.get(id);
    this.#requests.delete(id);
    request?.finish(ending);
  }

  /** Polls, as a page can move its own focus. Only the caret's leaving is an event, which keeps the journal short. */
  #watchCaret(tab: string): void {
    const { clock, timings } = this.runtime;
    let isWatching = true;
    let cancelTimer: () => void = ignore;
    const check = async () => {
      const hasCaret = await this.hooks.hasCaret(tab);
      if (!isWatching) return;
      if (hasCaret) cancelTimer = clock.after(timings.touchMs, () => void check());
      else this.send({ type: 'caret.left' });
    };
    this.#stopWatchingCaret = () => {
      isWatching = false;
      cancelTimer();
    };
    void check();
  }
}
