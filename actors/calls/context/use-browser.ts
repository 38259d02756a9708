import { onAbort, untilAborted } from '../../../protocol/abort.ts';
import type { Loss } from '../../../protocol/events.ts';
import { startFailure } from '../../vm/browser.ts';
import { mayHaveHappened, type Call } from './call.ts';
import type { Lease } from '../../tab/jobs.ts';
import { browserRestarted } from '../../adapters/source/losses.ts';
import { permitBrowser } from '../policy/permit.ts';

const MAX_LEASE_ATTEMPTS = 3;

/** The person's own browser is as they run it, and they see it without a panel. */
const UNCONFINED = { isolation: 'process', network: 'open' } as const;

interface Use {
  /** It can do with a fresh browser, so it is worth a round trip to find out first that this one is not dead. */
  anyBrowser?: boolean;
  /** Called once the lease has been asked for. What it posts shares that trip over the bus. */
  meanwhile?: () => void;
}

/**
 * Runs `work` under a lease, which starts or wakes the browser and keeps it awake until the call ends. If the browser
 * goes before the work has begun, another is taken; if it goes after, the call fails, and is never repeated.
 */
export async function useBrowser<Result>(
  call: Call,
  { anyBrowser, meanwhile }: Use,
  work: (lease: Lease) => Promise<Result>,
): Promise<Result> {
  const { workspace, session, id, signal } = call;
  const { events, sidecars } = workspace.runtime;
  const asked = workspace.isOwnBrowser
    ? UNCONFINED
    : { isolation: await sidecars.resolve(call.settings.isolation), network: call.settings.network };
  if (!workspace.isOwnBrowser) revealPanel(call);

  try {
    for (let attempt = 0; attempt < MAX_LEASE_ATTEMPTS; attempt += 1) {
      signal.throwIfAborted();
      // One that starts for this call has answered just before it is granted.
      const mayBeDead = anyBrowser && workspace.model.browser;
      const granted = workspace.desk.leases.wait(id, undefined, signal);
      events.send('vm', workspace.id, { type: 'use.began', lease: id, forMs: call.deadlineMs, ...asked });
      if (attempt === 0) meanwhile?.();
      const lease = await granted;
      if (lease && mayBeDead && isCurrent(lease, call)) await untilAnsweredOrLost(lease, call);
      const { browser, sessions } = workspace.model;
      if (!lease || !browser || !isCurrent(lease, call)) continue;

      permitBrowser(browser, asked);
      if (!sessions[session]?.served) workspace.record({ type: 'session.served', session });
      return await untilLost(call, () => work(lease));
    }
    throw startFailure(`It went away ${MAX_LEASE_ATTEMPTS} times before it could be used`);
  } finally {
    onAbort(signal, () => events.send('vm', workspace.id, { type: 'use.ended', lease: id }));
  }
}

/** Most calls follow another, and would tell the panel nothing new. */
function revealPanel({ workspace, session }: Call): void {
  const { door, overlay } = workspace.sessions.get(session)?.panel.state.value ?? {};
  const isRevealed = door === 'open' && overlay === 'drawn' && workspace.runtime.events.isIdle;
  if (!isRevealed) workspace.tellPanel(session, { type: 'agent.called' });
}

const isCurrent = ({ browser }: Lease, { workspace }: Call) => workspace.model.browser?.id === browser.id;

/** A browser that cannot answer is about to be found dead or hung, which ends this wait. */
async function untilAnsweredOrLost({ pages }: Lease, { workspace, signal }: Call): Promise<void> {
  let done = (): void => undefined;
  const over = new Promise<void>((resolve) => (done = resolve));
  workspace.onLoss.add(done);
  pages.ping().then(done, () => undefined);
  await untilAborted(over, signal).finally(() => workspace.onLoss.delete(done));
}

async function untilLost<Result>(call: Call, work: () => Promise<Result>): Promise<Result> {
  const { onLoss, runtime } = call.workspace;
  const fail = (loss: Loss) => call.abort(browserRestarted(loss, mayHaveHappened(call)));
  onLoss.add(fail);
  try {
    return await untilAborted(work(), call.signal);
  } catch (error) {
    // If the browser's end is what broke the work, that news is in the post, and is the better reason.
    await runtime.events.flush();
    call.signal.throwIfAborted();
    throw error;
  } finally {
    onLoss.delete(fail);
  }
}
