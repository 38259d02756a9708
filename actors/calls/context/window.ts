// Opens the app's window for an agent that needs the person, when nobody is watching.
import type { Elicit } from '../../../protocol/client/agent-session.ts';
import { ignore } from '../../../protocol/abort.ts';
import { isAsleep, isClosedByPerson } from '../../workspace/following.ts';
import type { Caller } from './call.ts';

/** The app counts even while it shows another workspace, as it marks the one whose agent is waiting. */
export const hasViewer = ({ app, presence }: Caller['workspace']): boolean =>
  app.isOpen || Object.keys(presence.state.context.viewers).length > 0;

/** A session gets one window. If it has had one and none is open, the person has closed it. */
export function bringWindow({ workspace, session, window }: Caller): void {
  const handle = workspace.sessions.get(session);
  if (!window || !handle || handle.hasHadWindow || !workspace.source.isShownInPanel) return;
  if (isAsleep(handle) || isClosedByPerson(handle)) return;
  const isWatched = hasViewer(workspace);
  handle.hasHadWindow = !isWatched || workspace.app.isOpen;
  if (!isWatched) workspace.app.open(window.launch);
}

/** The caller's elicitation, which brings the window if the client does not get an answer from the person. */
export function elicitOrBringWindow(caller: Caller): Elicit | undefined {
  const { elicit } = caller;
  if (!elicit) return undefined;
  return async (question, signal) => {
    const answer = await elicit(question, signal).catch(ignore);
    if (!answer && !signal.aborted) bringWindow(caller);
    return answer;
  };
}
