import { readGrants, writeGrants } from '../../../protocol/config/grants-file.ts';
import { isSameGrant, type Grant } from '../../../protocol/grants.ts';
import type { PanelState } from '../../../protocol/panel-state.ts';

/** The grants that a workspace's panel lists and can revoke: those of its own agents, in any kind of browser. */
export class PanelGrants {
  #listed: PanelState['grants'] | undefined;

  constructor(
    private readonly home: string,
    private readonly workspace: string,
  ) {}

  /** Reads the file only after `invalidate`. A file that cannot be read grants nothing, and `porthole grants` says why. */
  list(): PanelState['grants'] {
    try {
      return (this.#listed ??= readGrants(this.home)
        .filter(({ workspace }) => workspace === this.workspace)
        .map(({ browser, power, origin }) => ({ browser, power, origin })));
    } catch {
      return (this.#listed = []);
    }
  }

  invalidate(): void {
    this.#listed = undefined;
  }

  revoke(grant: Omit<Grant, 'workspace'>): void {
    const revoked = { ...grant, workspace: this.workspace };
    writeGrants(
      this.home,
      readGrants(this.home).filter((kept) => !isSameGrant(kept, revoked)),
    );
    this.invalidate();
  }
}
