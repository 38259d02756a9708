// The tools in which an agent asks something of the person.
import { PortholeError, type ErrorCode } from '../../../protocol/errors.ts';
import type { ToolOutput } from '../../../protocol/result.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { until } from '../../runtime/listeners.ts';
import { personHasControl } from '../../tab/refusals.ts';
import type { Call } from '../context/call.ts';
import { useTab } from '../context/use-tab.ts';

/** Long enough for a viewer that is reconnecting, or being opened. */
const VIEWER_WAIT_MS = 3_000;

async function requireViewer({ workspace, deadline }: Call, code: ErrorCode): Promise<void> {
  const { presence, runtime } = workspace;
  const hasViewer = () => Object.keys(presence.state.context.viewers).length > 0;
  const waitMs = Math.min(VIEWER_WAIT_MS, runtime.timings.pickMs);
  if (!hasViewer()) await deadline.waitAtMost(waitMs, ({ signal }) => until(presence, hasViewer, signal));
  if (hasViewer()) return;
  throw new PortholeError(
    code,
    'Nobody has the panel open. Ask the person to run "porthole open" in the project folder, then call again.',
  );
}

export function pickElement({ tab, prompt }: WorkspaceArgs<'pick_element'>, call: Call): Promise<ToolOutput> {
  const { workspace, id, deadline, files } = call;
  return useTab(call, { tab }, async (page) => {
    call.letNextIn();
    await requireViewer(call, 'PICK_CANCELLED');
    if (workspace.control.state.context.tabs.includes(page.id)) throw personHasControl();
    workspace.runtime.events.send('workspace', workspace.id, { type: 'tab.shown', tab: page.id });
    return { content: await workspace.picker.pick(id, { page, prompt, deadline, files }) };
  });
}

/** Says where the person ended up, and never what they typed. */
export function handOff(prompt: string | undefined, call: Call): Promise<object> {
  const { workspace, id } = call;
  const { events, timings } = workspace.runtime;
  return useTab(call, {}, async (page) => {
    call.letNextIn();
    if (workspace.control.state.matches({ shared: 'quiet' })) await requireViewer(call, 'CLIENT_DISCONNECTED');
    if (!workspace.control.state.matches('persons'))
      events.send('workspace', workspace.id, { type: 'tab.shown', tab: page.id });
    const ending = await call.deadline.waitAtMost(timings.handoffMs, ({ signal }) =>
      workspace.control.handOff(id, { session: call.session, tab: page.id, prompt }, signal),
    );

    if (!ending)
      return { handoff: 'waiting', next: 'The person has not handed back yet. Call handoff again to wait on.' };
    const shown = workspace.browser?.tabs.get(workspace.model.onShow ?? '') ?? page;
    const { title, url } = await shown.describe();
    return {
      handoff: ending === 'handedBack' ? 'handed back' : 'the person left',
      tab: shown.id,
      // A page often repeats its query in its title, and a page without one goes by its whole address.
      title: withoutSecrets(url) === url ? title.toWellFormed() : undefined,
      url: withoutSecrets(url),
    };
  });
}

/** A form that is sent by GET, and an OAuth callback, put what was typed or granted after the path. */
const withoutSecrets = (url: string) => url.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//');
