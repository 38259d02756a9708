import { timeoutFactor } from '../../../machines/vm.ts';
import { onAbort } from '../../../protocol/abort.ts';
import type { AgentFiles } from '../../../protocol/agent-files.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { ModelSettings, SessionSettings } from '../../../protocol/settings.ts';
import type { ToolCall } from '../../../protocol/tools/catalog.ts';
import { CALL_DEADLINE_MS } from '../../../protocol/tools/definition.ts';
import type { Timings } from '../../../protocol/timings.ts';
import type { Elicit } from '../../../protocol/client/agent-session.ts';
import type { CallContext } from '../../adapters/page/driver.ts';
import type { Permissions } from './permissions.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Who is calling. */
export interface Caller {
  workspace: Workspace;
  session: string;
  /** The workspace that the agent named. It is another than `workspace` if it has the person's own browser. */
  project: string;
  settings: SessionSettings;
  files: AgentFiles;
  /** Throws for what this agent may not do because of where it is. */
  restrict?: (request: ToolCall) => void;
  model?: ModelSettings;
  elicit?: Elicit;
  /** What the person has allowed, for a step of a run and for any call on their own browser. */
  permissions?: Permissions;
}

/** One tool call, from its arrival to its answer. */
export interface Call extends Caller, Pick<CallContext, 'checkTarget' | 'mayDownload'> {
  id: string;
  /** Aborts on cancellation, at the deadline, when the browser is lost, and at last when the call has ended. */
  signal: AbortSignal;
  abort(reason: Error): void;
  deadlineMs: number;
  /** It has begun to change a page, so a failure from now on does not mean that nothing happened. */
  acted: boolean;
  /** This call has its place, and the session's next may go ahead. */
  letNextIn(): void;
}

const ENDED = new PortholeError('CANCELLED', 'The call has ended.');

export const mayHaveHappened = ({ acted }: Call): string =>
  acted ? ' The action may have happened; it was not repeated.' : '';

/** Time for a browser to start, for what the call was told to wait for, and for the work itself. */
function deadlineOf({ tool, args }: ToolCall, { isolation }: SessionSettings, timings: Timings): number {
  const asked = ('timeout' in args ? args.timeout : 'wait' in args ? args.wait : undefined) ?? 0;
  const person = tool === 'pick_element' ? timings.pickMs : tool === 'window' ? timings.handoffMs : 0;
  return Math.min(timings.bootMs * timeoutFactor(isolation, timings) + asked + person + CALL_DEADLINE_MS, 2 ** 31 - 1);
}

/** Runs `work` as a call: under a deadline, and after the same session's earlier calls have taken their places. */
export async function asCall<Result>(
  caller: Caller,
  request: ToolCall,
  cancellation: AbortSignal,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  const { runtime, sessions } = caller.workspace;
  const life = new AbortController();
  const place = sessions.get(caller.session)?.line.join(life.signal);
  const call: Call = {
    ...caller,
    id: runtime.newId('c', 8),
    signal: life.signal,
    abort: (reason) => life.abort(reason),
    deadlineMs: deadlineOf(request, caller.settings, runtime.timings),
    acted: false,
    letNextIn: () => place?.leave(),
  };
  const stopListening = onAbort(cancellation, (reason) => call.abort(reason));
  const cancelDeadline = runtime.clock.after(call.deadlineMs, () => {
    const late = `The call had not finished after ${Math.round(call.deadlineMs / 1000)} s.${mayHaveHappened(call)}`;
    call.abort(new PortholeError('TIMEOUT', `${late} Look at the page, or reload it if it is stuck.`));
  });
  try {
    await place?.entered;
    return await work(call);
  } finally {
    stopListening();
    cancelDeadline();
    call.letNextIn();
    // Freeing its tab and its lease can wait until the answer has left.
    runtime.clock.after(0, () => call.abort(ENDED));
  }
}
