import type { Verdict } from '../../protocol/grants.ts';
import type { ToolResult } from '../../protocol/result.ts';
import type { Action, SimulatedTool } from './actions.ts';
import type { BrokerFact } from '../fakes/broker.ts';
import type { InstallFact } from '../fakes/installer.ts';
import type { Fate } from '../fakes/bus.ts';
import type { BrowserFact } from '../fakes/machine.ts';
import type { ModelFact } from '../fakes/model.ts';
import type { FakePage, Work } from '../fakes/page.ts';

/** A call as its agent knows it, and the work that it really caused. */
export interface CallRecord {
  number: number;
  workspace: string;
  agent: string;
  tool: SimulatedTool | 'run' | 'respond' | 'abort';
  /** The tab that the call names, if any. */
  tab: string | undefined;
  takesMs: number;
  sentAt: number;
  /** Whether the agent cancelled the call or disconnected, or the host ended. */
  abandoned: boolean;
  works: Work[];
  answer?: ToolResult;
  /** The answer's error code. */
  code?: string;
}

/** Something that could be seen from outside the charts. */
export type Fact = { at: number } & (
  | BrowserFact
  | { type: 'action'; action: Action }
  | { type: 'call.sent' | 'call.answered'; call: CallRecord }
  | { type: 'agent.joined' | 'agent.left'; workspace: string; agent: string }
  | { type: 'member.serves'; member: string; workspace: string; revision: number }
  | { type: 'message.mishap'; subject: string; fate: Fate }
  | ModelFact
  | BrokerFact
  | InstallFact
  /** The person has clicked or typed in a page, taken control of it, or chosen its tab. */
  | { type: 'page.used' | 'page.taken'; workspace: string; viewer: string; page: FakePage }
  | { type: 'viewer.reported'; workspace: string; viewer: string; visible: boolean; inApp: boolean }
  | { type: 'page.chosen'; workspace: string; page: FakePage }
  | { type: 'call.permitted'; workspace: string; agent: string; answer: Verdict }
  | { type: 'note.sent'; workspace: string; agent: string; words: string }
  | { type: 'key.typed'; workspace: string; viewer: string; page: FakePage; isDelivered: boolean }
  /** `host.idle` is a host's own decision to exit. */
  | { type: 'host.started' | 'host.idle' | 'host.ended' }
  | { type: 'host.reported'; what: string; error: unknown }
);

/** `Omit`, for each member of the union. */
export type NewFact = Fact extends infer Each ? (Each extends Fact ? Omit<Each, 'at'> : never) : never;

/**
 * Every call's arguments hold this marker and the call's number, so the fake page can attribute its work. The marker stands in for page
 * data.
 */
export const MARK = 'page-data-';

export const callNumberOf = (request: object): number => Number(/page-data-(\d+)/.exec(JSON.stringify(request))?.[1]);
