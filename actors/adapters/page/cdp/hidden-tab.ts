import type { Protocol } from 'devtools-protocol';
import pLimit from 'p-limit';
import type { Session } from './session.ts';

/** Opens blank tabs for Porthole's own use. They are never announced, so no agent, panel or page can reach them. */
export class HiddenTab {
  readonly #url: string;
  readonly #mutex = pLimit(1);
  #onAttached: ((session: Session) => void) | undefined;

  constructor(
    private readonly browser: Session,
    purpose: string,
  ) {
    this.#url = `about:blank#porthole-${purpose}`;
  }

  /** Takes a new target's session if `open` is waiting for it, and returns whether it did. */
  adopt(session: Session, { url, openerId }: Protocol.Target.TargetInfo): boolean {
    const onAttached = this.#onAttached;
    if (!onAttached || url !== this.#url || openerId) return false;
    this.#onAttached = undefined;
    onAttached(session);
    return true;
  }

  /** The tab is paused until its session sends `Runtime.runIfWaitingForDebugger`. */
  open(browserContextId?: string): Promise<{ session: Session; close: () => void }> {
    return this.#mutex(async () => {
      const attached = new Promise<Session>((resolve) => (this.#onAttached = resolve));
      const { targetId } = await this.browser.send('Target.createTarget', {
        url: this.#url,
        background: true,
        browserContextId,
      });
      return { session: await attached, close: () => this.browser.sendMayFail('Target.closeTarget', { targetId }) };
    });
  }
}
