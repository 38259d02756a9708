export { createHost, type Host, type HostOptions } from './host/host.ts';
export { replayJournal } from './runtime/replay.ts';
export type { Dialer } from './vm/egress/dialer.ts';
export type { ReplayedActor } from '../machines/replay.ts';
export { PortholeError, type ErrorCode } from '../protocol/errors.ts';
export type { ActorState, JournalRecord } from '../protocol/journal.ts';
export type { Settings } from '../protocol/settings.ts';
export type { HostStatus } from '../protocol/status.ts';
export type { Timings } from '../protocol/timings.ts';
