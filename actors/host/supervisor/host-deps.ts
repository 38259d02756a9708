import type { Bus } from '../../../protocol/bus.ts';
import type { Clock } from '../../../protocol/clock.ts';
import type { SessionSettings } from '../../../protocol/settings.ts';
import type { Timings } from '../../../protocol/timings.ts';
import type { OwnBrowser } from '../../adapters/extension/own-browser.ts';
import type { PageDriver } from '../../adapters/page/driver.ts';
import type { Delegation } from '../../adapters/model/delegation.ts';
import type { Dialer } from '../../../protocol/transport/dialer.ts';
import type { EgressRules } from '../../adapters/egress/egress-policy.ts';
import type { Sidecars } from '../../adapters/sidecar/sidecar.ts';
import type { SignIns } from '../../adapters/sign-ins/index.ts';
import type { JournalStore } from '../../runtime/journal/journal.ts';
import type { Instruments } from '../../runtime/system.ts';

/** Everything that the actors are handed. The host fills it from the machine, and the simulator with fakes. */
export interface HostDeps extends Instruments {
  clock: Clock;
  /** A new id that begins with `prefix`, with `length` random characters after it. */
  newId: (prefix: string, length: number) => string;
  bus: Bus;
  store: JournalStore;
  sidecars: Sidecars;
  driver: PageDriver;
  delegation: Delegation;
  ownBrowser: OwnBrowser;
  dialerFor(workspace: string): Dialer;
  /** The workspace's allow and deny lists, and the machine's own proxy. */
  rulesFor?(workspace: string): Pick<EgressRules, 'lists' | 'upstreamFor'>;
  isOwnPort: (port: number) => boolean;
  /** Whether the person is having the browser installed. */
  isInstalling?: () => boolean;
  timings: Timings;
  /** For a browser that no agent has asked for. `settingsFor` gives a workspace's own, and throws if they are wrong. */
  settings: SessionSettings;
  settingsFor?: (workspace: string) => SessionSettings;
  /** Something failed that no caller will hear of. Neither argument may hold page data. */
  report: (what: string, error: unknown) => void;
  /** Whether this workspace is set to keep its sign-ins. */
  keepsSignIns: (workspace: string) => boolean;
  signIns?: SignIns;
  /** The host has had no client and no browser for `idleExitMs`. */
  onUnneeded: () => void;
  /** An actor has failed, so the rules no longer hold: the host must stop, and let the next call start another. */
  onBroken: () => void;
}
