import type { Protocol } from 'devtools-protocol';
import type { Session } from '../cdp/session.ts';
import type { RouteRules } from '../driver.ts';
import type { User } from './user.ts';

/** Which `browser_route` rules cover a tab. While any does, the tab uses no cache, so that each request reaches them. */
export class Routing {
  /** The rules of the tab that opened this one. They apply until this tab has an owner of its own. */
  inherited: RouteRules | undefined;
  readonly #targets = new Map<Session, Protocol.Target.TargetInfo>();
  #isCacheDisabled = false;

  constructor(
    private readonly user: User,
    private readonly ownRules: () => RouteRules | undefined,
  ) {}

  get rules(): RouteRules | undefined {
    return this.ownRules() ?? this.inherited;
  }

  get isCacheDisabled(): boolean {
    return this.#isCacheDisabled;
  }

  /** The tab's worker with this target id. */
  worker(id: string): Protocol.Target.TargetInfo | undefined {
    return [...this.#targets.values()].find(({ targetId, type }) => targetId === id && type.endsWith('worker'));
  }

  follow(session: Session, target: Protocol.Target.TargetInfo): void {
    this.#targets.set(session, target);
    session.onClose(() => this.#targets.delete(session));
    if (this.#isCacheDisabled) session.sendMayFail('Network.setCacheDisabled', { cacheDisabled: true });
  }

  /** Call when the rules or the tab's owner may have changed. */
  refresh(): void {
    const cacheDisabled = Boolean(this.rules?.inForce.length || this.user.cacheTaint);
    if (cacheDisabled === this.#isCacheDisabled) return;
    this.#isCacheDisabled = cacheDisabled;
    for (const session of this.#targets.keys()) session.sendMayFail('Network.setCacheDisabled', { cacheDisabled });
  }
}
