import type { Bus } from '../../../protocol/bus.ts';
import type { SessionSettings } from '../../../protocol/settings.ts';
import type { EgressRules } from '../../adapters/egress/egress-policy.ts';
import type { OwnBrowser } from '../../adapters/extension/own-browser.ts';
import type { Installer } from '../../adapters/installer/installer.ts';
import type { Delegation } from '../../adapters/model/delegation.ts';
import type { PageDriver } from '../../adapters/page/driver.ts';
import type { Sidecars } from '../../adapters/sidecar/sidecar.ts';
import type { SignIns } from '../../adapters/sign-ins/index.ts';
import type { JournalStore } from '../../runtime/journal/journal.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Instruments } from '../../runtime/system.ts';

/** Everything outside the actors. A host fills this from its machine, and the simulator with fakes. */
export interface HostDeps extends Instruments, Pick<Runtime, 'clock' | 'timings' | 'newId' | 'report'> {
  bus: Bus;
  /**
   * Replaces the server behind `bus` and `store`, which has gone silent. Both objects, and the subscriptions of `bus`, must
   * keep working. A host whose bus is not its own leaves this out.
   */
  replaceBus?: () => Promise<void>;
  store: JournalStore;
  sidecars: Sidecars;
  driver: PageDriver;
  delegation: Delegation;
  ownBrowser: OwnBrowser;
  installer: Installer;
  /** A workspace's dialer, its allow and deny lists, and the machine's own proxy. */
  networkRulesFor(workspace: string): Omit<EgressRules, 'network'>;
  /** For a browser that belongs to no workspace. */
  settings: SessionSettings;
  settingsFor(workspace: string): SessionSettings;
  /** Why the settings file is being ignored in favour of its last good values. */
  settingsProblem?: () => string | undefined;
  keepsSignIns: (workspace: string) => boolean;
  signIns?: SignIns;
  /** The host has had no client and no browser for `idleExitMs`, or for `timelineMs` if it holds a timeline. */
  onUnneeded: () => void;
  /** An actor has failed, so the rules no longer hold: the host must stop, and let the next call start another. */
  onBroken: () => void;
}
