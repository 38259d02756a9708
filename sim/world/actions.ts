// Everything that can happen in a simulation. Workspaces, agents and viewers can have any names. A `tab` is an index modulo the number of
// the workspace's open tabs. An action with no target is a no-op.
import type { SessionSettings } from '../../protocol/settings.ts';
import type { BootFault } from '../fakes/machine.ts';
import type { ConnectionState } from '../fakes/kv-store.ts';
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
  /** Drops the connection, as when a relay fails. The agent lives on, and its next call reconnects. */
  | { do: 'loseLink' }
  /** The agent connects first if needed. `takesMs` is how long the page takes. */
  | { do: 'call'; tool: SimulatedTool; takesMs?: number; tab?: number }
  /** Cancels the agent's oldest unanswered call. */
  | { do: 'cancel' }
);

export type PersonAction = { workspace: string } & (
  | { do: 'openPanel' | 'closePanel' | 'sleep' | 'wake'; agent: string }
  /** `null` is the new-session screen. */
  | { do: 'focus'; agent: string | null }
  /** `inApp` is a viewer in the `porthole open` app, which follows an agent that arrives. */
  | { do: 'watch'; viewer: string; visible?: boolean; inApp?: boolean }
  /** `vanish` disconnects without notifying the host. */
  | { do: 'leave' | 'vanish'; viewer: string }
  /** A click, which leaves the caret in a field if `inField`. */
  | { do: 'touch' | 'takeControl'; viewer: string; tab?: number; inField?: boolean }
  /** A key, typed at the tab on show, or at `tab` by a viewer that has yet to hear of a switch. */
  | { do: 'type'; viewer: string; tab?: number }
  /** `showRequest` takes up the oldest request that waits. `keepControl` is a heartbeat of the app. */
  | { do: 'showRequest' | 'keepControl' | 'dismissLapse' }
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
  /** Without a workspace, the fault hits the spare. */
  | { do: 'crashBrowser' | 'hangBrowser'; workspace?: string }
  | { do: 'spoilBoot'; fault: BootFault }
  /** Affects `count` messages, after letting `skip` pass. */
  | { do: 'loseMessages' | 'delayMessages' | 'repeatMessages'; count: number; skip?: number; ms?: number }
  | { do: 'killHost' | 'stopHost' | 'fillDisk' | 'freeDisk' | 'loseJournal' };

/** Replays the journal and compares it with the live states, once the run has settled. */
export interface Audit {
  do: 'auditJournal';
}

/** `member` is any name for a host of the fleet. */
export type FleetAction = { do: 'fleet'; member: string } & (
  | { change: 'start' | 'stop' | 'kill' | 'freeze' | 'thaw' | 'drain' }
  | { change: 'link'; link: ConnectionState }
  /** An agent's request for its workspace reaches this host. */
  | { change: 'ask'; workspace: string }
  /** The host's agents stop using their browsers (`rest`), or disconnect (`leave`). */
  | { change: 'rest' | 'leave' }
);

export type TimeAction =
  | { do: 'wait'; ms: number }
  /** Advances to the `nth` deadline from now, or a millisecond before or after it. */
  | { do: 'jump'; nth: number; offsetMs: -1 | 0 | 1 };

/** With `hurry`, the next action comes before this one's messages have been delivered. */
export type Action = (
  AgentAction | PersonAction | PageAction | Fault | FleetAction | TaskAction | TimeAction | Audit
) & {
  hurry?: boolean;
};
