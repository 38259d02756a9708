// The package's main export.
export type {
  CallOptions,
  CallResult,
  Host,
  HostConnection,
  HostApi,
  McpOptions,
  McpServerHandle,
  McpTransport,
  Session,
  SessionOptions,
  ToolArguments,
  ToolName,
  Workspace,
} from './api.ts';
export { connectHost, createHost } from './host.ts';
export { ToolError } from './tool-error.ts';
export type { HostOptions } from '../../actors/host/host-options.ts';
export { replayJournal } from '../../actors/runtime/journal/replay.ts';
export type { Dialer } from '../../protocol/transport/dialer.ts';
export type { ReplayedActor } from '../../machines/replay.ts';
export type { CallRecord, HostEvent, McpConfig, SessionState, WorkspaceState } from '../../protocol/embedding.ts';
export { PortholeError, type ErrorCode } from '../../protocol/errors.ts';
export type { ActorState, JournalRecord } from '../../protocol/journal.ts';
export type { Settings } from '../../protocol/settings.ts';
export type { HostStatus } from '../../protocol/status.ts';
export type { CallStep } from '../../protocol/steps.ts';
export type { Timings } from '../../protocol/timings.ts';
