// What a host app sees of a host, wherever that runs. The library (`shim/library/`) adds what needs the app's own machine.
import type { ErrorCode } from './errors.ts';
import type { ActorState } from './journal.ts';
import type { BrowserState, HostStatus } from './status.ts';

export interface SessionState {
  name: string;
  /** The name of the session's MCP client, once one has connected. */
  agent: string | null;
  connected: boolean;
  asleep: boolean;
  /** An open panel is on screen only while its session is focused and awake. */
  panelOpen: boolean;
  /** The agent has used the browser, and has not released it. */
  acting: boolean;
  /** What its agent is waiting for the person to do. */
  waitingFor: WorkspaceState['waitingFor'];
  /** `unsaved`: a recording has stopped, and has steps that nobody has saved. */
  recording: 'running' | 'unsaved' | null;
}

export interface WorkspaceState {
  name: string;
  browser: BrowserState;
  tabs: number;
  /** The session whose panel is on screen. */
  focused: string | null;
  /** What an agent is waiting for the person to do. */
  waitingFor: 'pick' | 'handoff' | 'answer' | null;
  /** The person has taken control, and has not handed back. */
  hasControl: boolean;
  /** In order of connection, with the latest last. */
  sessions: SessionState[];
}

/** A finished tool call. The record never holds what was typed, read or run. */
export interface CallRecord {
  workspace: string;
  session: string;
  /** Milliseconds since 1970. */
  at: number;
  tookMs: number;
  /** The tool's name, without `browser_`. */
  tool: string;
  /** The URL or selector that the call named. */
  target?: string;
  /** What an action did, a line for each effect: where it led, its requests, new tabs, downloads and errors. */
  effect?: string;
  error?: ErrorCode;
}

export type HostEvent = { type: 'workspace'; workspace: WorkspaceState } | { type: 'call'; call: CallRecord };

/** How an MCP client starts the server for one session. */
export interface McpConfig {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** One agent's conversation. A session is created on first use. */
export interface Session {
  readonly name: string;
  mcpConfig(): Promise<McpConfig>;
  /** Makes this the session whose panel the workspace shows. */
  focus(): Promise<void>;
  /** A sleeping session never shows its panel. Its agent's calls still run. */
  sleep(): Promise<void>;
  wake(): Promise<void>;
  openPanel(): Promise<void>;
  /** Closes the panel as the person would: no agent's call reopens it. */
  closePanel(): Promise<void>;
  /** As `browser_record` with `start` and `stop`. */
  startRecording(): Promise<void>;
  stopRecording(): Promise<void>;
  /** A URL that downloads, once, a zip file of what `browser_record` would save. */
  recordingUrl(): Promise<string>;
}

/** One browser, and the sessions that share it. A workspace is created on first use. */
export interface Workspace {
  readonly name: string;
  state(): Promise<WorkspaceState>;
  session(name: string): Session;
  /** Focuses no session, as on a new-session screen. */
  blur(): Promise<void>;
  /** Opens a tab as the person would, by the address field's rules. Does not wait for the browser or the page. */
  openTab(address: string): Promise<void>;
  /** The `src` of a `<porthole-panel>` on a page of this origin. Anyone with the URL can drive this workspace's browser. */
  panelUrl(options?: { origin?: string }): Promise<string>;
  /** The URL of the `porthole open` app, showing this workspace. The app can open the host's other workspaces too. */
  appUrl(options?: { singleUse?: boolean }): Promise<string>;
}

export interface HostApi {
  workspace(name: string): Workspace;
  workspaces(): Promise<WorkspaceState[]>;
  /**
   * Calls `listener` with the state of each workspace and the calls that each live browser has served, and then with every later change and
   * call. Returns a function that unsubscribes.
   */
  subscribe(listener: (event: HostEvent) => void): () => void;
}

export interface Host extends HostApi {
  readonly home: string;
  /** Where `/healthz` and `/metrics` are served, if that was asked for. */
  readonly metricsUrl?: string;
  status(): Promise<HostStatus>;
  /** The state of every living actor, by its name in the journal. */
  states(): Record<string, ActorState>;
  /** The lifecycle stream as JSON Lines. With `follow`, the stream continues until that signal aborts. */
  journal(options?: { follow?: AbortSignal }): AsyncIterable<string>;
  /** Ends every browser and the bus, and resolves when they have gone. Never exits the process. */
  close(): Promise<void>;
  /** Resolves after `close`, or after `porthole stop`. */
  readonly closed: Promise<void>;
}

/** A host in another process. `close` disconnects and ends nothing; `closed` also resolves when the host goes. */
export type HostConnection = Omit<Host, 'states'>;
