// What a host app programs against: the host's own API, and on top of it the tools.
import type { z } from 'zod';
import type * as base from '../../protocol/embedding.ts';
import type { CallStep } from '../../protocol/steps.ts';
import type { ToolSet } from '../../protocol/tools/catalog.ts';
import type { pageTools } from '../../protocol/tools/page-tools.ts';
import type { taskTools } from '../../protocol/tools/task-tools.ts';
import type { webTools } from '../../protocol/tools/web-tools.ts';
import type { workspaceTools } from '../../protocol/tools/workspace-tools.ts';

type InputsOf<Tools extends Record<string, { input: z.ZodType }>> = {
  [Name in keyof Tools]: z.input<Tools[Name]['input']>;
};
type BatchInputs = InputsOf<typeof pageTools & Omit<typeof workspaceTools, 'batch'>>;
type BatchStep = {
  [Name in keyof BatchInputs]: { tool: Name } & OptionalIfEmpty<BatchInputs[Name], { args: BatchInputs[Name] }>;
}[keyof BatchInputs];
type Inputs = BatchInputs & InputsOf<typeof taskTools & typeof webTools> & { batch: { steps: BatchStep[] } };

/** `Holder` with its members optional, if no argument is required. */
type OptionalIfEmpty<Args, Holder> = Partial<Args> extends Args ? Partial<Holder> : Holder;

/** A tool's name, without `browser_`. */
export type ToolName = keyof Inputs;
export type ToolArguments<Name extends ToolName> = Inputs[Name];

export interface CallOptions {
  /** Cancels the call, which then fails with `CANCELLED`. */
  signal?: AbortSignal;
}

export interface CallResult {
  /** All that an agent would read: the tool's answer, and then what has happened since the session's last call. */
  text: string;
  /** Parses the answer of a tool that gives JSON, such as `evaluate` and `list_tabs`. */
  json(): unknown;
  images: { mimeType: string; data: Buffer }[];
  /** What was done and what it caused, as data. For a batch, the last of `steps`. */
  step: CallStep;
  steps: CallStep[];
}

/** Any server transport of `@modelcontextprotocol/sdk`. It is described here so that these types need no copy of the SDK. */
export interface McpTransport {
  start(): Promise<void>;
  send(message: { jsonrpc: '2.0' }): Promise<void>;
  close(): Promise<void>;
}

export interface McpOptions {
  /** The sets of tools to list, as `porthole mcp --tools`. Only `browser` unless given. */
  tools?: readonly ToolSet[];
}

export interface McpServerHandle {
  /** Closes the transport, and cancels its running calls. */
  close(): Promise<void>;
  /** Resolves when the transport or the host has closed. */
  readonly closed: Promise<void>;
}

export interface Session extends base.Session {
  /** The only folder that its tools read and write, and where their relative paths start. */
  readonly folder: string | undefined;
  /** Runs a tool as this session, under the same rules as an agent. Rejects with a `ToolError`. */
  call<Name extends ToolName>(
    tool: Name,
    ...rest: OptionalIfEmpty<ToolArguments<Name>, [args: ToolArguments<Name>, options?: CallOptions]>
  ): Promise<CallResult>;
  /** Ends the connection that `call` opened, and its running calls. The tab stays, and the next call connects again. */
  disconnect(): Promise<void>;
  /** Serves this session's tools to one MCP client, from this process. */
  serveMcp(transport: McpTransport, options?: McpOptions): Promise<McpServerHandle>;
}

export interface SessionOptions {
  /** Defaults to the workspace's name, if that is the absolute path of a folder. */
  folder?: string;
}

export interface Workspace extends Omit<base.Workspace, 'session'> {
  session(name: string, options?: SessionOptions): Session;
}

export interface HostApi extends Omit<base.HostApi, 'workspace'> {
  workspace(name: string): Workspace;
}

export interface Host extends HostApi, Omit<base.Host, 'workspace'> {}

/** A host in another process. `close` disconnects and ends nothing; `closed` also resolves when the host goes. */
export type HostConnection = Omit<Host, 'states'>;
