// The embedding API as messages, sent alike by function call, control socket or WebSocket.
import { z } from 'zod';
import type { HostEvent, McpConfig, WorkspaceState } from './embedding.ts';
import type { TimelineUpdate } from './timeline.ts';

const name = (what: string) => z.string(`Give the ${what} a name`).min(1, `Give the ${what} a name`).max(4_096);
const [workspace, session] = [name('workspace'), name('session')];

const ORIGIN_ADVICE = 'Give the origin of the page that holds the panel, such as http://localhost:3000, without a path';
const origin = z.string(ORIGIN_ADVICE).regex(/^(file:\/\/|[a-z][a-z\d+.-]*:\/\/[^/?#\s*]{1,300})$/, ORIGIN_ADVICE);

const request = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const hostRequest = z.discriminatedUnion('type', [
  request('workspaces', {}),
  request('state', { workspace }),
  request('blur', { workspace }),
  request('openTab', { workspace, address: z.string('Give an address').trim().min(1, 'Give an address') }),
  request('panelUrl', { workspace, origin: origin.optional() }),
  request('appUrl', { workspace, singleUse: z.boolean().optional() }),
  request('mcpConfig', { workspace, session }),
  request('startRecording', { workspace, session }),
  request('stopRecording', { workspace, session }),
  request('recordingUrl', { workspace, session }),
  request('session', { workspace, session, action: z.enum(['focus', 'sleep', 'wake', 'openPanel', 'closePanel']) }),
]);
export type HostRequest = z.infer<typeof hostRequest>;

export interface HostReplies {
  workspaces: WorkspaceState[];
  state: WorkspaceState;
  blur: undefined;
  openTab: undefined;
  panelUrl: string;
  appUrl: string;
  mcpConfig: McpConfig;
  startRecording: undefined;
  stopRecording: undefined;
  recordingUrl: string;
  session: undefined;
}

/** Sends embedding API requests to a host, and receives its events. */
export interface HostTransport {
  ask(request: HostRequest): Promise<unknown>;
  /** Delivers events until `signal` aborts or the host exits. */
  listen(listener: (event: HostEvent) => void, signal: AbortSignal): void;
}

/** The requests that only the `porthole open` app makes. It follows one workspace's timeline at a time. */
export const timelineRequest = z.discriminatedUnion('type', [
  request('timeline.follow', { workspace }),
  request('timeline.clear', { workspace }),
]);
export type TimelineRequest = z.infer<typeof timelineRequest>;

/** What the `porthole open` app sends over its WebSocket. */
export const appMessage = z.object({ id: z.int(), request: z.unknown() });

export type AppReply =
  /** `token` replaces one that was for a single use. */
  | { type: 'welcome'; workspace: string; token: string }
  | { type: 'event'; event: HostEvent }
  | { type: 'timeline'; update: TimelineUpdate }
  | { type: 'reply'; id: number; value?: unknown; problem?: string };
