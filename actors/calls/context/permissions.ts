import { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import {
  verdict as verdictSchema,
  type BrowserKind,
  type Grant,
  type Permission,
  type Verdict,
} from '../../../protocol/grants.ts';
import type { RunMode } from '../../../protocol/tools/task-tools.ts';
import { whereToAnswer } from '../../workspace/questions.ts';
import type { RunTabs } from '../../run/run-tabs.ts';
import type { Caller } from './call.ts';

/** One thing that a call is about to do. */
export interface PermissionRequest {
  power: Permission;
  origin: string;
  /** What it is done to, in a page's or a model's words. */
  subject?: string;
}

const DEEDS: Record<Permission, string> = {
  navigate: 'open pages of',
  click: 'click on',
  type: 'type on',
  script: 'run scripts, which can read and do all that the page can, on',
  upload: 'upload files to',
  download: 'download files from',
  submit: 'submit a form on',
};

const keyOf = ({ power, origin }: PermissionRequest) => `${power} ${origin}`;
const deedOf = ({ power, origin }: PermissionRequest) => `${DEEDS[power]} ${origin}`;

/** Pages without an address of their own all go by one name, so nothing is kept for them. */
const isKeepable = ({ origin }: PermissionRequest) => /^https?:\/\//.test(origin);

export const kindOf = ({ workspace }: Caller): BrowserKind =>
  workspace.isOwnBrowser ? 'mine' : workspace.model.keepsProfile ? 'signedIn' : 'disposable';

const grantFor = ({ power, origin }: PermissionRequest, caller: Caller): Grant => ({
  workspace: caller.project,
  browser: kindOf(caller),
  power,
  origin,
});

/** The call has done nothing yet, so it can be made again once this is granted. */
export class PermissionNeeded extends PortholeError {
  constructor(readonly need: PermissionRequest) {
    super('PERMISSION_REQUIRED', `The person has not permitted you to ${deedOf(need)}. Call again to ask them.`);
  }
}

const denied = (need: PermissionRequest) =>
  new PortholeError('PERMISSION_DENIED', `Permission to ${deedOf(need)} was denied. Go on without it, or stop.`);

/** What one run, or one call on the person's own browser, has been allowed so far. */
export class Permissions {
  readonly #verdicts = new Map<string, 'once' | 'deny'>();

  constructor(
    readonly mode: RunMode,
    private readonly ask: (question: string) => Promise<Verdict>,
    /** A call that an agent makes itself has none. */
    readonly tabs?: RunTabs,
  ) {}

  allows(need: PermissionRequest, caller: Caller): boolean {
    const verdict = this.#verdicts.get(keyOf(need));
    if (verdict) return verdict === 'once';
    return isKeepable(need) && caller.workspace.runtime.delegation.isGranted(grantFor(need, caller));
  }

  /** What was denied is not asked for again. */
  require(need: PermissionRequest, caller: Caller): void {
    if (!this.allows(need, caller)) throw this.#verdicts.has(keyOf(need)) ? denied(need) : new PermissionNeeded(need);
  }

  async seek(need: PermissionRequest, caller: Caller): Promise<void> {
    const grant = grantFor(need, caller);
    const first = need.subject ? ` ${need.power === 'submit' ? 'With' : 'First'}: ${need.subject}` : '';
    const verdict = await this.ask(`May ${this.tabs ? 'this task' : 'the agent'} ${deedOf(need)}?${first}`);
    if (verdict === 'always' && isKeepable(need)) return caller.workspace.runtime.delegation.keep(grant);
    this.#verdicts.set(keyOf(need), verdict === 'deny' ? 'deny' : 'once');
    if (verdict === 'deny') throw denied(need);
  }

  /** Each form is confirmed by itself. */
  endStep(): void {
    for (const [key, verdict] of this.#verdicts)
      if (verdict === 'once' && key.startsWith('submit ')) this.#verdicts.delete(key);
  }
}

/** For a browser tool that an agent calls on the person's own browser. Its question lasts as long as it waits. */
export function directPermissions(caller: Caller, cancellation: AbortSignal): Permissions {
  const { runs, clock, timings, newId } = caller.workspace.runtime;
  return new Permissions('act', async (text) => {
    const unanswered = new PortholeError(
      'PERMISSION_REQUIRED',
      `The person has not answered: ${text} Nothing was done. Tell them to answer ${whereToAnswer(caller)}, and call again.`,
    );
    const asked = { id: newId('q', 10), kind: 'permission', text } as const;
    const ask = (signal: AbortSignal) => runs.questions.ask(caller, asked, signal);
    return verdictSchema.parse(
      await new Deadline(clock, cancellation).within(
        { afterMs: timings.handoffMs, error: () => unanswered },
        ({ signal }) => ask(signal),
      ),
    );
  });
}
