// Everything that can happen in a simulation. Workspaces, agents and viewers are any names. A `tab` is a number that
// counts round the workspace's open tabs, and an action that finds nothing to act on does nothing.
import type { SessionSettings } from '../../protocol/settings.ts';
import type { BootFault } from '../fakes/machine.ts';
import type { LinkState } from '../fakes/kv-store.ts';
import type { TaskAction } from './tasks.ts';

export const SIMULATED_TOOLS = [
  ...['navigate', 'snapshot', 'click', 'evaluate', 'wait_for', 'dialog', 'network', 'batch', 'pick_element'],
  ...['new_tab', 'list_tabs', 'activate_tab', 'close_tab', 'downloads'],
  ...['open', 'hide', 'release', 'close', 'handoff', 'status'],
] as const;

/** The last six are the actions of `browser_window`. */
export type SimulatedTool = (typeof SIMULATED_TOOLS)[number];

export type AgentAction = { workspace: string; agent: string } & (
  | { do: 'connect'; settings?: Partial<SessionSettings> }
  | { do: 'disconnect' }
  /** As when a relay drops. The agent lives on, and its next call connects again. */
  | { do: 'loseLink' }
  /** It connects first if it must. `takesMs` is how long the page takes. */
  | { do: 'call'; tool: SimulatedTool; takesMs?: number; tab?: number }
  /** Its oldest call that has no answer. */
  | { do: 'cancel' }
);

export type PersonAction = { workspace: string } & (
  | { do: 'openPanel' | 'closePanel' | 'sleep' | 'wake'; agent: string }
  /** `null` is the new-session screen. */
  | { do: 'focus'; agent: string | null }
  | { do: 'watch'; viewer: string; visible?: boolean }
  /** A viewer that vanishes does not say that it has gone. */
  | { do: 'leave' | 'vanish'; viewer: string }
  | { do: 'touch' | 'takeControl'; viewer: string; tab?: number }
  | { do: 'showTab'; tab?: number }
  | { do: 'handBack' | 'clickElement' | 'escape' | 'escapeInPage' }
  | { do: 'askToKeepSignIns'; keep: boolean }
  | { do: 'answerWarning'; confirmed: boolean }
);

export interface PageAction {
  do: 'openDialog' | 'closeDialog' | 'popUp' | 'closeTab' | 'crashTab' | 'download' | 'finishDownload';
  workspace: string;
  tab?: number;
}

export type Fault =
  /** Without a workspace, it strikes the spare. */
  | { do: 'crashBrowser' | 'hangBrowser'; workspace?: string }
  | { do: 'spoilBoot'; fault: BootFault }
  /** Strikes `count` messages, after letting `skip` pass. */
  | { do: 'loseMessages' | 'delayMessages' | 'repeatMessages'; count: number; skip?: number; ms?: number }
  | { do: 'killHost' | 'stopHost' | 'fillDisk' | 'freeDisk' | 'loseJournal' };

/** Has the journal replayed, and compared with the live states, once the run has settled. */
export interface Audit {
  do: 'auditJournal';
}

/** `member` is any name for a host of the fleet. */
export type FleetAction = { do: 'fleet'; member: string } & (
  | { change: 'start' | 'stop' | 'kill' | 'freeze' | 'thaw' | 'drain' }
  | { change: 'link'; link: LinkState }
  /** An agent's request for its workspace reaches this host. */
  | { change: 'ask'; workspace: string }
  /** Its agents stop using their browsers, or go. */
  | { change: 'rest' | 'leave' }
);

export type TimeAction =
  | { do: 'wait'; ms: number }
  /** To the `nth` deadline from now, or a millisecond before or after it. */
  | { do: 'jump'; nth: number; offsetMs: -1 | 0 | 1 };

/** With `hurry`, the next action comes before this one's messages have been delivered. */
export type Action = (
  AgentAction | PersonAction | PageAction | Fault | FleetAction | TaskAction | TimeAction | Audit
) & {
  hurry?: boolean;
};
