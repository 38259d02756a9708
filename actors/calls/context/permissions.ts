import type { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { verdict, type BrowserKind, type Permission, type Verdict } from '../../../protocol/grants.ts';
import { clip } from '../../../protocol/quote.ts';
import type { RunMode } from '../../../protocol/runs.ts';
import type { Caller } from './call.ts';
import { elicitOrBringWindow } from './window.ts';

const MAX_PROJECT_CHARS = 200;

/** One thing that a call is about to do, and needs permission for. */
interface PermissionRequest {
  permission: Permission;
  origin: string;
  /** The element, address or script, in a page's or a model's words. */
  subject?: string;
}

const VERBS: Record<Permission, string> = {
  navigate: 'open pages of',
  click: 'click on',
  type: 'type on',
  script: 'run scripts, which can read and do all that the page can, on',
  upload: 'upload files to',
  download: 'download files from',
  submit: 'submit a form on',
};

const keyOf = ({ permission, origin }: PermissionRequest) => `${permission} ${origin}`;
const describe = ({ permission, origin }: PermissionRequest) => `${VERBS[permission]} ${origin}`;

/** All pages with an opaque origin share one name, so no grant is stored for them. */
const isStorable = ({ origin }: PermissionRequest) => /^https?:\/\//.test(origin);

export const browserKindOf = ({ source, model }: Caller['workspace']): BrowserKind =>
  source.grantKind(model.keepsProfile);

/** How a question names the agent that asks it. */
export const askerOf = ({ workspace, session, project }: Caller): string =>
  `${workspace.sessions.get(session)?.agent ?? 'An agent'} in ${clip(project.name, MAX_PROJECT_CHARS).toWellFormed()}`;

/** Thrown before the call has done anything, so it can be retried once the permission is granted. */
export class PermissionNeeded extends PortholeError {
  constructor(readonly request: PermissionRequest) {
    super('PERMISSION_REQUIRED', `The person has not permitted you to ${describe(request)}. Call again to ask them.`);
  }
}

const denied = (request: PermissionRequest) =>
  new PortholeError('PERMISSION_DENIED', `Permission to ${describe(request)} was denied. Go on without it, or stop.`);

interface PermissionsOptions {
  mode: RunMode;
  /** Completes "May ... click on". */
  who: 'this task' | 'the agent';
  ask: (question: string, tab: string | undefined) => Promise<Verdict>;
}

/** What the person has allowed one run, or one call in their own browser, so far. */
export class Permissions {
  readonly mode: RunMode;
  readonly #verdicts = new Map<string, 'once' | 'deny'>();

  constructor(
    private readonly caller: Pick<Caller, 'workspace' | 'project'>,
    private readonly options: PermissionsOptions,
  ) {
    this.mode = options.mode;
  }

  allows(request: PermissionRequest): boolean {
    const given = this.#verdicts.get(keyOf(request));
    if (given) return given === 'once';
    return isStorable(request) && this.caller.project.isGranted(this.#grantFor(request));
  }

  /** Throws `PermissionNeeded` if the person has yet to be asked. What they denied is not asked for again. */
  require(request: PermissionRequest): void {
    if (this.allows(request)) return;
    throw this.#verdicts.has(keyOf(request)) ? denied(request) : new PermissionNeeded(request);
  }

  /** Asks the person, over the tab that it concerns, and throws if they deny it. */
  async ask(request: PermissionRequest, tab: string | undefined): Promise<void> {
    const grant = this.#grantFor(request);
    const subject = request.subject ? ` ${request.permission === 'submit' ? 'With' : 'First'}: ${request.subject}` : '';
    const given = await this.options.ask(`May ${this.options.who} ${describe(request)}?${subject}`, tab);
    if (given === 'always' && isStorable(request)) return this.caller.project.keepGrant(grant);
    this.#verdicts.set(keyOf(request), given === 'deny' ? 'deny' : 'once');
    if (given === 'deny') throw denied(request);
  }

  /** Forgets each "once" for a form, as every submission is confirmed by itself. */
  endStep(): void {
    for (const [key, given] of this.#verdicts)
      if (given === 'once' && key.startsWith('submit ')) this.#verdicts.delete(key);
  }

  #grantFor({ permission, origin }: PermissionRequest) {
    return { browser: browserKindOf(this.caller.workspace), power: permission, origin };
  }
}

/** Puts a question about a permission to the person. It is withdrawn when the call stops waiting. */
export async function askPerson(
  caller: Caller,
  deadline: Deadline,
  text: string,
  tab: string | undefined,
): Promise<Verdict> {
  const { questions, source, runtime } = caller.workspace;
  const advice = `Tell them to answer ${source.messages.whereToAnswer}, and call again.`;
  const error = () =>
    new PortholeError('PERMISSION_REQUIRED', `The person has not answered: ${text} Nothing was done. ${advice}`);
  const question = {
    id: runtime.newId('q', 10),
    kind: 'permission',
    asker: askerOf(caller),
    session: caller.session,
    tab,
    text,
  } as const;
  const limit = { afterMs: runtime.timings.handoffMs, error };
  return verdict.parse(
    await deadline.within(limit, ({ signal }) => questions.ask(question, elicitOrBringWindow(caller), signal)),
  );
}

/** The permissions of one call that an agent makes itself. */
export const permissionsForCall = (caller: Caller, deadline: Deadline): Permissions =>
  new Permissions(caller, {
    mode: 'act',
    who: 'the agent',
    ask: (text, tab) => askPerson(caller, deadline, text, tab),
  });
