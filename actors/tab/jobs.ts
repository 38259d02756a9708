import type { HandoffEnding } from '../../machines/control.ts';
import type { Block } from '../../protocol/result.ts';
import type { Capability } from '../../protocol/tools/definition.ts';
import type { CallContext, Page, Pages } from '../adapters/page/driver.ts';
import type { EventBus } from '../runtime/event-bus.ts';
import { PendingReplies } from '../runtime/pending-replies.ts';
import type { Browser } from '../vm/browser.ts';

/** A browser that is running, and will be for as long as the lease is held, unless it is lost. */
export interface Lease {
  browser: Browser;
  pages: Pages;
}

type Context = Pick<CallContext, 'files'> & { signal: AbortSignal };

export interface Job extends Context {
  capability: Capability;
  /** Called when its turn has come. */
  perform(page: Page, context: Context): Promise<Block[]>;
}

export interface PickOrder extends Context {
  page: Page;
  prompt: string | undefined;
}

/** Where a workspace's calls wait for its actors. */
export class Desk {
  /** Answered with nothing if the browser went before it could be used. */
  readonly leases: PendingReplies<undefined, Lease | undefined>;
  readonly jobs: PendingReplies<Job, Block[]>;
  readonly picks: PendingReplies<PickOrder, Block[]>;
  readonly handoffs: PendingReplies<{ session: string; prompt: string | undefined }, HandoffEnding>;

  constructor(events: EventBus) {
    this.leases = new PendingReplies(events);
    this.jobs = new PendingReplies(events);
    this.picks = new PendingReplies(events);
    this.handoffs = new PendingReplies(events);
  }
}
