import type { PortholeError } from '../../../protocol/errors.ts';
import type { Loss } from '../../../protocol/events.ts';
import type { BrowserKind } from '../../../protocol/grants.ts';
import type { AskedIsolation, BrowserSpec, SessionSettings } from '../../../protocol/settings.ts';
import type { BrowserState } from '../../../protocol/status.ts';
import type { Policy, Rule } from '../../../protocol/tools/definition.ts';
import type { EgressRules } from '../egress/egress-policy.ts';
import type { Page, Pages } from '../page/driver.ts';
import type { Launch, Sidecar } from '../sidecar/sidecar.ts';

/**
 * Where a workspace's browser comes from: a sidecar that Porthole starts, or the person's own browser. It is chosen
 * once, when the workspace is created, and holds everything in which the two differ.
 */
export interface BrowserSource {
  /** Whether its browsers can be started ahead of time as spares. */
  readonly isPooled: boolean;
  /** Whether the panel shows its pages. The person sees their own browser directly. */
  readonly isShownInPanel: boolean;
  /** Whether its pages stay open when Porthole lets go. If so, Porthole lets go as soon as a task ends. */
  readonly keepsPagesOpen: boolean;
  /** Whether an agent's own calls need the person's permission, as the steps of a task always do. */
  readonly needsApproval: boolean;
  /** Whether Porthole may keep or forget its sign-ins. */
  readonly managesSignIns: boolean;

  /**
   * The browser that a session with these settings would get. `saved` is the isolation in the settings file now: the
   * person may have chosen `process` there after the session began.
   */
  specFor(settings: SessionSettings, saved?: AskedIsolation): Promise<BrowserSpec>;
  /** Why `auto` falls back to `process`, if it does. */
  fallbackReason?: () => string | undefined;
  launch(launch: Launch): Promise<Sidecar>;
  /** Called when an agent joins, ahead of its first call. */
  prepare?(): void;
  /** For a browser that is reached through the extension: whether that is connected now. */
  isConnected?(): Promise<boolean>;
  /** Whether the named workspace starts with a profile that outlives its browsers. */
  keepsProfile(workspace: string): boolean;
  /** For a browser in which the person has tabs of their own: attaches to the one that they have selected. */
  borrowSelectedTab?: (pages: Pages) => Promise<Page>;

  /** The part of a tool's policy that applies here. */
  ruleIn<Args>(policy: Policy<Args>): Rule<Args>;
  /** Grants are stored by kind of browser, and never carry over to another kind. */
  grantKind(keepsProfile: boolean): BrowserKind;
  /** For a browser whose traffic does not pass Porthole's proxy: throws unless it may open this address. */
  checkAddress?: (url: URL, rules: EgressRules) => void;

  readonly health: {
    /** What `browser_connection` calls this link. */
    name: string;
    /** Rejects, and says how to fix it, if the link is broken. It starts no browser. */
    check(settings: SessionSettings, state: BrowserState): Promise<object>;
  };

  readonly messages: {
    /** Completes "They can answer ...". */
    whereToAnswer: string;
    /** What a session is told after its browser has gone. */
    lossNotice(loss: Loss, keepsProfile: boolean): string;
    runLostTab: string;
    runLostBrowser(loss: Loss): PortholeError;
  };
}
