// Chromium keeps permissions by origin and user, and not by tab, so one that a tab holds is shared with that origin's other tabs.
import type { Protocol } from 'devtools-protocol';
import type { SitePermission } from '../../../../protocol/prompts.ts';
import { optional, type Session } from '../cdp/session.ts';

const MAX_ORIGINS_PER_HOLDER = 50;

interface Grant {
  browserContextId: Protocol.Browser.BrowserContextID | undefined;
  origin: string;
  name: SitePermission;
}

const keyOf = ({ browserContextId, origin, name }: Grant) => `${browserContextId} ${origin} ${name}`;

/** The permissions that have been granted in one browser. Each lasts until its last holder lets go. */
export class SitePermissions {
  /** Targets name the default context too, but commands refuse its id. */
  defaultContextId: string | undefined;
  readonly #held = new Map<object, Map<string, Grant>>();

  constructor(private readonly browser: Session) {}

  async grant(holder: object, grant: Grant): Promise<void> {
    const own = this.#held.get(holder) ?? new Map<string, Grant>();
    if (own.has(keyOf(grant))) return;
    this.#held.set(holder, own.set(keyOf(grant), grant));
    const [oldest] = own.size > MAX_ORIGINS_PER_HOLDER ? own.values() : [];
    await Promise.all([this.#set(grant, 'granted'), oldest && this.release(holder, (each) => each === oldest)]);
  }

  async release(holder: object, isReleased: (grant: Grant) => boolean = () => true): Promise<void> {
    const own = this.#held.get(holder);
    const released = [...(own?.values() ?? [])].filter(isReleased);
    for (const grant of released) own?.delete(keyOf(grant));
    if (!own?.size) this.#held.delete(holder);
    const unheld = released.filter((grant) => ![...this.#held.values()].some((other) => other.has(keyOf(grant))));
    // The browser's own clipboard is open to every page.
    await Promise.all(
      unheld.map((grant) => optional(this.#set(grant, grant.name.startsWith('clipboard') ? 'granted' : 'prompt'))),
    );
  }

  async #set({ origin, name, ...grant }: Grant, setting: Protocol.Browser.PermissionSetting): Promise<void> {
    const browserContextId = grant.browserContextId === this.defaultContextId ? undefined : grant.browserContextId;
    await this.browser.send('Browser.setPermission', { permission: { name }, setting, origin, browserContextId });
  }
}
