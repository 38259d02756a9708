export { connectHost } from '../../actors/host/connect.ts';
export { createHost } from '../../actors/host/host.ts';
export type { HostOptions } from '../../actors/host/host-options.ts';
export { replayJournal } from '../../actors/runtime/journal/replay.ts';
export type { Dialer } from '../../protocol/transport/dialer.ts';
export type { ReplayedActor } from '../../machines/replay.ts';
export type {
  CallRecord,
  Host,
  HostApi,
  HostConnection,
  HostEvent,
  McpConfig,
  Session,
  SessionState,
  Workspace,
  WorkspaceState,
} from '../../protocol/embedding.ts';
export { PortholeError, type ErrorCode } from '../../protocol/errors.ts';
export type { ActorState, JournalRecord } from '../../protocol/journal.ts';
export type { Settings } from '../../protocol/settings.ts';
export type { HostStatus } from '../../protocol/status.ts';
export type { Timings } from '../../protocol/timings.ts';
