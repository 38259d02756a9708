// Connects a workspace's recordings to its tabs and browsers.
import { holders } from '../../machines/projections/workspace-model.ts';
import { timeoutFactor } from '../../machines/vm.ts';
import { untilAborted } from '../../protocol/abort.ts';
import { Redactor } from '../../protocol/redaction/redactor.ts';
import { Recordings } from '../recording/recordings.ts';
import type { Browsers } from '../vm/browsers.ts';
import type { Workspace } from './workspace.ts';

type Parts = Pick<
  Workspace,
  'runtime' | 'steps' | 'model' | 'browser' | 'presence' | 'vm' | 'source' | 'watch' | 'watchLoss'
>;

export function recordingsOf(workspace: Parts, browsers: Pick<Browsers, 'launch'>): Recordings {
  const { runtime, steps, presence, vm, source, watch, watchLoss } = workspace;
  /** That of the workspace's browser, or of its last. */
  const isolation = () => vm.state.context.spec.isolation;

  function sessionsOf(tab: string): string[] {
    const held = holders(workspace.model, tab);
    const { focused } = presence.state.context;
    return held.length === 0 && focused && workspace.model.onShow === tab ? [focused] : held;
  }

  return new Recordings({
    clock: runtime.clock,
    steps,
    watchLoss,
    sessionsOf,
    watchTabs: watch,
    redactor: () => workspace.browser?.secrets.redactor ?? Redactor.withoutSecrets,
    pageOf: (tab) => workspace.browser?.tabs.get(tab),
    tabsOf(session) {
      const { sessions, onShow } = workspace.model;
      const shown = onShow && sessionsOf(onShow).includes(session) ? onShow : undefined;
      return { current: sessions[session]?.tab ?? undefined, shown };
    },
    timeoutFactor: () => timeoutFactor(isolation(), runtime.timings),
    runningPages: () => (workspace.browser?.isEnding ? undefined : workspace.browser?.started),
    async withScratchBrowser(work, signal) {
      signal.throwIfAborted();
      const browser = browsers.launch({ id: runtime.newId('b', 8), isolation: isolation() }, source);
      try {
        await untilAborted(browser.started.then(work), signal);
      } finally {
        await browser.destroy();
      }
    },
  });
}
