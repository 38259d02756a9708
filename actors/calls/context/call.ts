import { timeoutFactor } from '../../../machines/vm.ts';
import type { AgentFiles } from '../../../protocol/agent-files.ts';
import type { Elicit } from '../../../protocol/client/agent-session.ts';
import type { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Grant } from '../../../protocol/grants.ts';
import type { ModelSettings, SavedForWorkspace, SessionSettings } from '../../../protocol/settings.ts';
import type { CallDetails } from '../../../protocol/steps.ts';
import type { Timings } from '../../../protocol/timings.ts';
import { browserToolOf, type ToolCall } from '../../../protocol/tools/catalog.ts';
import { CALL_DEADLINE_MS } from '../../../protocol/tools/definition.ts';
import type { EgressRules } from '../../adapters/egress/egress-policy.ts';
import type { CallContext, Page } from '../../adapters/page/driver.ts';
import type { LaunchWindow } from '../../panel/app-window.ts';
import type { OpenStep } from '../../runtime/step-log.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Permissions } from './permissions.ts';

/** The workspace that an agent named. Its rules hold even when the agent works in the person's own browser. */
export interface Project {
  name: string;
  networkRules: Omit<EgressRules, 'network'>;
  /** What the person has saved in the settings file. No agent's environment can change it. */
  savedSettings(): SavedForWorkspace;
  /** Why the settings file is being ignored in favour of its last good values. */
  settingsProblem(): string | undefined;
  isGranted(grant: Omit<Grant, 'workspace'>): boolean;
  keepGrant(grant: Omit<Grant, 'workspace'>): void;
}

/** The tabs of one task, which has a current tab of its own. */
export interface TaskTabs {
  readonly first: string;
  readonly current: string;
  reaches(tab: string): boolean;
  moveTo(tab: string): void;
}

/** Who is calling. */
export interface Caller {
  /** The workspace whose browser it uses. */
  workspace: Workspace;
  session: string;
  project: Project;
  settings: SessionSettings;
  files: AgentFiles;
  /** Throws for a call that this agent may not make because of how it is connected. */
  restrict?: (request: ToolCall) => void;
  model?: ModelSettings;
  elicit?: Elicit;
  /** Set for an agent on the person's desktop, unless its setting `openWindow` is `never`. */
  window?: { opens: 'needed' | 'always'; launch: LaunchWindow };
  /** Called with the role and name of each element for which a permission is checked. */
  onElement?: (label: string) => void;
  /** Set for the steps of a task, and for any call in a browser that needs approval. */
  permissions?: Permissions;
  /** Set for the steps of a task. */
  task?: TaskTabs;
  /** The id of that task's run. */
  run?: string;
  /** The call's own step, once it has begun. */
  step?: OpenStep;
  /** Collects the tabs that one reply is about, which ends with their news. */
  pagesUsed?: Set<Page>;
  /** Collects what came of one call, for a client that asked for it as data. */
  details?: CallDetails;
}

/** Whose cursor in a tab's log a call moves: a task has its own. */
export const readerOf = ({ task, workspace, session }: Caller): object | undefined =>
  task ?? workspace.sessions.get(session);

/** One browser tool call, from its arrival to its reply. */
export interface Call extends Caller, CallContext {
  id: string;
  /** Ends on cancellation, on timeout, when the browser is lost, and at last when the call is over. */
  deadline: Deadline;
  /** Whether the call has begun to change a page, so that a failure no longer means that nothing happened. */
  acted: boolean;
  /** Lets the session's next call start. Called once this one has its place in its tab's queue. */
  letNextIn(): void;
}

const ENDED = new PortholeError('CANCELLED', 'The call has ended.');

export const mayHaveHappened = ({ acted }: Pick<Call, 'acted'>): string =>
  acted ? ' The action may have happened; it was not repeated.' : '';

/** Time for a browser to start, for what the call was told to wait for, and for the work itself. */
function timeLimitOf({ tool, args }: ToolCall, { isolation }: SessionSettings, timings: Timings): number {
  const askedMs = ('timeout' in args ? args.timeout : 'wait' in args ? args.wait : undefined) ?? 0;
  const personMs = browserToolOf(tool).waitMs?.(timings) ?? 0;
  const bootMs = timings.bootMs * timeoutFactor(isolation, timings);
  return bootMs + askedMs + personMs + CALL_DEADLINE_MS;
}

/** Runs `work` as a call: under its own deadline, and after the session's earlier calls have been queued. */
export async function withCall<Result>(
  caller: Caller,
  request: ToolCall,
  parent: Deadline,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  const { clock, timings, newId } = caller.workspace.runtime;
  const afterMs = timeLimitOf(request, caller.settings, timings);
  const error = () => {
    const late = `The call had not finished after ${Math.round(afterMs / 1000)} s.${mayHaveHappened(call)}`;
    return new PortholeError('TIMEOUT', `${late} Look at the page, or reload it if it is stuck.`);
  };
  const deadline = parent.child({ afterMs, error });
  const lock = caller.workspace.sessions.get(caller.session)?.callOrder.lock(deadline.signal);
  const call: Call = { ...caller, id: newId('c', 8), deadline, acted: false, letNextIn: () => lock?.release() };
  try {
    await lock?.acquired;
    return await work(call);
  } finally {
    deadline.dispose();
    call.letNextIn();
    // Aborting frees the call's tab and lease, which can wait until the reply has been sent.
    clock.after(0, () => deadline.abort(ENDED));
  }
}
