// Chromium keeps permissions by origin and user, and not by tab, so one that a tab holds is shared with that origin's other tabs.
import type { Protocol } from 'devtools-protocol';
import type { AskedPermission, PermissionChoice, SitePermission } from '../../../../protocol/prompts.ts';
import { optional, type Session } from '../cdp/session.ts';

const MAX_ORIGINS_PER_HOLDER = 50;
const MAX_CHOICES = 500;

/** One origin, for one user. */
export interface Site {
  browserContextId: Protocol.Browser.BrowserContextID | undefined;
  origin: string;
}

interface Grant extends Site {
  name: SitePermission;
}

const keyOf = ({ browserContextId, origin, name }: Grant) => `${browserContextId} ${origin} ${name}`;

/** One browser's permissions. An agent's grant lasts until its last holder lets go. The person's choice overrides it. */
export class SitePermissions {
  /** Targets name the default context too, but commands refuse its id. */
  defaultContextId: string | undefined;
  readonly #held = new Map<object, Map<string, Grant>>();
  readonly #chosen = new Map<string, { site: Site; choice: PermissionChoice }>();

  constructor(private readonly browser: Session) {}

  async grant(holder: object, grant: Grant): Promise<void> {
    const own = this.#held.get(holder) ?? new Map<string, Grant>();
    if (own.has(keyOf(grant))) return;
    this.#held.set(holder, own.set(keyOf(grant), grant));
    const [oldest] = own.size > MAX_ORIGINS_PER_HOLDER ? own.values() : [];
    await Promise.all([this.#apply(grant), oldest && this.release(holder, (each) => each === oldest)]);
  }

  async release(holder: object, isReleased: (grant: Grant) => boolean = () => true): Promise<void> {
    const own = this.#held.get(holder);
    const released = [...(own?.values() ?? [])].filter(isReleased);
    for (const grant of released) own?.delete(keyOf(grant));
    if (!own?.size) this.#held.delete(holder);
    await Promise.all(released.map((grant) => optional(this.#apply(grant))));
  }

  choiceOf(site: Site, name: AskedPermission): PermissionChoice | undefined {
    return this.#chosen.get(keyOf({ ...site, name }))?.choice;
  }

  isGranted(site: Site, name: SitePermission): boolean {
    return this.#settingOf({ ...site, name }) === 'granted';
  }

  async choose(site: Site, choice: PermissionChoice): Promise<void> {
    const grant = { ...site, name: choice.name };
    this.#chosen.set(keyOf(grant), { site, choice });
    const [oldest] = this.#chosen.size > MAX_CHOICES ? this.#chosen.values() : [];
    await Promise.all([this.#apply(grant), oldest && this.reset(oldest.site, oldest.choice.name)]);
  }

  async reset(site: Site, name: AskedPermission): Promise<void> {
    if (this.#chosen.delete(keyOf({ ...site, name }))) await this.#apply({ ...site, name });
  }

  #settingOf(grant: Grant): Protocol.Browser.PermissionSetting {
    const key = keyOf(grant);
    const chosen = this.#chosen.get(key);
    if (chosen) return chosen.choice.isAllowed ? 'granted' : 'denied';
    // The browser's own clipboard is open to every page.
    const isGranted = grant.name.startsWith('clipboard') || [...this.#held.values()].some((held) => held.has(key));
    return isGranted ? 'granted' : 'prompt';
  }

  async #apply(grant: Grant): Promise<void> {
    const [{ origin, name }, setting] = [grant, this.#settingOf(grant)];
    const browserContextId = grant.browserContextId === this.defaultContextId ? undefined : grant.browserContextId;
    await this.browser.send('Browser.setPermission', { permission: { name }, setting, origin, browserContextId });
  }
}
