// Opens tabs for the person, outside any tool call or session.
import { holders } from '../../../machines/projections/workspace-model.ts';
import { timeoutFactor } from '../../../machines/vm.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface TabOptions {
  url?: string;
  user?: string;
  /** Its place in the tab strip. By default, the last. */
  index?: number;
  /** Reuse the tab being shown, if it is blank and no session holds it. */
  reuseBlank?: boolean;
}

/** Opens a tab and shows it, starting or resuming the browser if needed. */
export async function openTab(workspace: Workspace, options: TabOptions): Promise<void> {
  const { url, user, index, reuseBlank = false } = options;
  const { runtime, vm, source, settings } = workspace;
  if (!source.isShownInPanel)
    throw new PortholeError('BLOCKED_BY_POLICY', 'This is your own browser. Open the tab there.');
  const { events, timings } = runtime;
  const spec = await source.specFor(settings);
  const [lease, forMs] = [runtime.newId('n', 8), 2 * timings.bootMs * timeoutFactor(spec.isolation, timings)];
  try {
    const held = await vm.acquire({ lease, forMs, ...spec }, AbortSignal.timeout(forMs));
    if (!held) throw new PortholeError('BROWSER_RESTARTED', 'The browser went before the tab opened. Try again.');
    await events.flush();
    const onShow = held.browser.tabs.get(workspace.model.onShow ?? '');
    const isFree = reuseBlank && onShow && holders(workspace.model, onShow.id).length === 0;
    const page = isFree && (await onShow.describe()).url === 'about:blank' ? onShow : await held.pages.openTab(user);
    await events.flush();
    if (index !== undefined) workspace.tabStrip.move(page.id, index);
    handlePersonCommand(workspace, { type: 'tab.show', tab: page.id });
    // A blank tab that only stands in while the browser starts is still free for an agent.
    if (url || !reuseBlank) handlePersonCommand(workspace, { type: 'tab.claim', tab: page.id });
    if (url) await (await held.pages.live?.())?.page(page).navigate(url);
  } finally {
    vm.release(lease);
  }
}
