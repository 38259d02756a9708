import { ignore, onAbort } from '../../../protocol/abort.ts';
import { blockedByPolicy } from '../../../protocol/errors.ts';
import { isolation, type BrowserSpec } from '../../../protocol/settings.ts';
import { browserRestarted } from '../../adapters/source/losses.ts';
import { startFailure } from '../../vm/browser.ts';
import type { Lease } from '../../vm/vm.ts';
import { noteCall } from '../../workspace/following.ts';
import { mayHaveHappened, type Call } from './call.ts';
import { bringWindow } from './window.ts';

const MAX_LEASE_ATTEMPTS = 3;

interface UseOptions {
  /** The call can work in a fresh browser, so it first spends a round trip to check that this one is still alive. */
  anyBrowser?: boolean;
}

/**
 * Runs `work` under a lease, which starts or wakes the browser and keeps it awake until the call ends. If the browser
 * goes before the work has begun, another is started; if it goes after, the call fails, and is never retried.
 */
export async function useBrowser<Result>(
  call: Call,
  { anyBrowser }: UseOptions,
  work: (lease: Lease) => Promise<Result>,
): Promise<Result> {
  const { workspace, session, id, deadline } = call;
  const { vm, source } = workspace;
  const asked = await source.specFor(call.settings, call.project.savedSettings().isolation);
  if (source.isShownInPanel) noteCall(workspace, session);
  if (call.window?.opens === 'always') bringWindow(call);
  const isCurrent = ({ browser }: Lease) => workspace.model.browser?.id === browser.id;

  try {
    for (let attempt = 0; attempt < MAX_LEASE_ATTEMPTS; attempt += 1) {
      deadline.signal.throwIfAborted();
      // A browser that starts for this call has just answered, so it needs no ping.
      const mayBeDead = anyBrowser && workspace.model.browser;
      const lease = await vm.acquire({ lease: id, forMs: deadline.remainingMs, ...asked }, deadline.signal);
      if (lease && mayBeDead && isCurrent(lease)) await untilAnsweredOrLost(lease, call);
      const { browser, sessions } = workspace.model;
      if (!lease || !browser || !isCurrent(lease)) continue;

      requireAtLeast(asked, browser);
      if (!sessions[session]?.served) workspace.record({ type: 'session.served', session });
      const result = await untilLost(call, () => work(lease));
      await workspace.abandonedTabs.closeSurplus(lease.browser, deadline);
      return result;
    }
    throw startFailure(`It went away ${MAX_LEASE_ATTEMPTS} times before it could be used`);
  } finally {
    onAbort(deadline.signal, () => vm.release(id));
  }
}

/** Refuses a browser that another session started with weaker isolation, or more network, than this one asked for. */
function requireAtLeast(asked: BrowserSpec, running: BrowserSpec): void {
  const weaker = [];
  if (isolation.options.indexOf(running.isolation) > isolation.options.indexOf(asked.isolation)) {
    weaker.push(`isolation "${running.isolation}" where this session asked for "${asked.isolation}"`);
  }
  if (running.network === 'open' && asked.network === 'loopback') {
    weaker.push('network "open" where this session asked for "loopback"');
  }
  if (weaker.length === 0) return;
  throw blockedByPolicy(
    `This workspace's browser runs with ${weaker.join(', and ')}. Close it with browser_window, or use another --workspace.`,
  );
}

/** If the ping gets no answer, the vm actor will soon find the browser dead or hung, which ends this wait too. */
async function untilAnsweredOrLost({ pages }: Lease, { workspace, deadline }: Call): Promise<void> {
  let stopWatching: () => void = ignore;
  const over = new Promise<unknown>((resolve) => {
    stopWatching = workspace.watchLoss(resolve);
    pages.ping().then(resolve, ignore);
  });
  await deadline.race(over).finally(stopWatching);
}

async function untilLost<Result>(call: Call, work: () => Promise<Result>): Promise<Result> {
  const { workspace, deadline } = call;
  const stopWatching = workspace.watchLoss((loss) => deadline.abort(browserRestarted(loss, mayHaveHappened(call))));
  try {
    return await deadline.race(work());
  } catch (error) {
    // If the browser's end broke the work, that event is still in flight, and is the better reason to report.
    await workspace.runtime.events.flush();
    deadline.signal.throwIfAborted();
    throw error;
  } finally {
    stopWatching();
  }
}
