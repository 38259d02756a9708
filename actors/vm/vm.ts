import { timeoutFactor, vmDelays, type VmContext } from '../../machines/vm.ts';
import { ignore } from '../../protocol/abort.ts';
import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { EventOf, Loss } from '../../protocol/events.ts';
import type { BrowserSpec } from '../../protocol/settings.ts';
import type { Route } from '../adapters/egress/proxy.ts';
import type { Pages } from '../adapters/page/driver.ts';
import type { BrowserSource } from '../adapters/source/source.ts';
import { PendingReplies } from '../runtime/pending-replies.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects, Self, View } from '../runtime/system.ts';
import type { Jobs } from '../tab/jobs.ts';
import { spawnTab } from '../tab/tab.ts';
import { isRefusal, startFailure, type Browser, type BrowserClient } from './browser.ts';
import type { Browsers } from './browsers.ts';

/** A browser that runs, and stays awake for as long as the lease is held, unless it is lost. */
export interface Lease {
  browser: Browser;
  pages: Pages;
}

export interface LeaseRequest extends BrowserSpec {
  lease: string;
  /** The lease expires after this long, even if nobody releases it. */
  forMs: number;
}

export interface Vm extends View<'vm'> {
  /** Takes or renews a lease, which starts or wakes the browser. */
  hold(request: LeaseRequest): void;
  /** As `hold`, and waits for the browser. Resolves to undefined if that goes before it can be used. */
  acquire(request: LeaseRequest, signal: AbortSignal): Promise<Lease | undefined>;
  release(lease: string): void;
  /** Why the latest browser did not start, until another begins to. */
  startFailure(): string | undefined;
}

interface VmOptions extends Pick<BrowserClient, 'nextRef' | 'routesOf'> {
  /** The workspace's id, which is the vm's too. */
  id: string;
  source: Pick<BrowserSource, 'launch' | 'isPooled'>;
  browsers: Browsers;
  jobs: Jobs;
  keepsProfile: boolean;
  route: Omit<Route, 'network'>;
  /** Called as a started browser goes, before the workspace's model knows of it. */
  onLosing: (lease: Lease, loss: Loss) => void;
}

/** Spawns the vm actor, which alone starts, freezes and destroys its workspace's browser. */
export function spawnVm(runtime: Runtime, options: VmOptions): Vm {
  const { id, source, browsers, jobs, keepsProfile, route, nextRef } = options;
  const { events, timings } = runtime;
  const leases = new PendingReplies<undefined, Lease | undefined>(events);
  let lease: Lease | undefined;
  let starting: Browser | undefined;
  let failure: PortholeError | undefined;
  let downloads = new Map<string, string>();
  let usedAt = 0;
  let frozenAt = 0;

  /** Drops an outcome that arrives after its browser has been replaced. */
  const tell = (browser: Browser, event: EventOf<'vm'>) => {
    if (self.state.context.browser === browser.id) self.send(event);
  };
  const bootMs = () => timings.bootMs * timeoutFactor(self.state.context.spec.isolation, timings);
  const lastFailure = () =>
    failure ??
    startFailure([`It was not ready after ${bootMs() / 1000} s`, starting?.lastOutput?.()].filter(Boolean).join(': '));

  async function awaitStart(browser: Browser): Promise<void> {
    starting = browser;
    try {
      const pages = await browser.started;
      if (starting === browser) starting = undefined;
      await browser.thaw();
      if (self.state.context.browser !== browser.id) return;
      lease = { browser, pages };
      tell(browser, { type: 'boot.succeeded' });
      browser.onExit = () => tell(browser, { type: 'browser.exited' });
      if (browser.hasExited) browser.onExit();
    } catch (error) {
      if (self.state.context.browser !== browser.id) return;
      failure = toPortholeError(error);
      tell(browser, {
        type: 'boot.failed',
        cause: isRefusal(error) ? 'notInstalled' : 'error',
      });
    }
  }

  const client = ({ spec }: VmContext): BrowserClient => ({
    route: { ...route, network: spec.network },
    nextRef,
    routesOf: options.routesOf,
    idleSince: () => (self.state.matches({ running: 'idle' }) ? usedAt : undefined),
    end: (loss) => self.send({ type: 'destroy.requested', loss }),
    tabOpened: (page, opener) => spawnTab(runtime, { workspace: id, jobs, page, opener }),
    stayAwake() {
      const use = runtime.newId('w', 8);
      self.send({ type: 'use.began', lease: use, forMs: timings.requestMs, ...spec });
      return () => self.send({ type: 'use.ended', lease: use });
    },
    downloadChanged(download, change) {
      const use = downloads.get(download) ?? runtime.newId('d', 8);
      if (change === 'ended') downloads.delete(download);
      else downloads.set(download, use);
      self.send(
        change === 'ended'
          ? { type: 'use.ended', lease: use }
          : { type: 'use.began', lease: use, forMs: timings.downloadMs, ...spec },
      );
    },
  });

  const effects: Effects<'vm'> = {
    delays: vmDelays(timings),
    actions: {
      announceStart() {
        failure = undefined;
        events.send('workspace', id, { type: 'browser.starting' });
      },
      launch({ context }) {
        const keptProfile = context.keepsProfile ? id : undefined;
        const { browser, spec } = context;
        if (browser)
          browsers.launch({ id: browser, isolation: spec.isolation, keptProfile }, source, { mayEvict: true });
      },
      askForSpare: ({ context }) =>
        events.send('pool', SINGLETON, { type: 'spare.wanted', workspace: id, isolation: context.spec.isolation }),
      discardSpare: (_, { browser }) => void browsers.get(browser)?.destroy(),
      awaitStart({ context }) {
        const browser = browsers.get(context.browser);
        if (browser) void awaitStart(browser);
      },

      announceBrowser({ context }) {
        if (!lease) return;
        const { browser } = lease;
        events.send('workspace', id, { type: 'browser.started', browser: browser.id, ...context.spec });
        if (source.isPooled) events.send('pool', SINGLETON, { type: 'browser.started', isolation: browser.isolation });
        downloads = new Map();
        browser.serve(client(context));
        for (const tab of browser.tabs.keys()) events.send('workspace', id, { type: 'tab.shown', tab });
      },
      announceFailure({ context }) {
        events.send('workspace', id, { type: 'browser.failed' });
        for (const waiting of context.leases) leases.reject(waiting, lastFailure());
      },
      announceLoss({ context }, { loss }) {
        if (lease) options.onLosing(lease, loss);
        events.send('workspace', id, { type: 'browser.gone', loss });
        for (const tab of lease?.browser.tabs.keys() ?? []) events.send('tab', tab, { type: 'browser.gone', loss });
        for (const waiting of context.leases) leases.resolve(waiting, undefined);
      },

      grantLeases({ context }) {
        usedAt = runtime.clock.now();
        for (const waiting of context.leases) leases.resolve(waiting, lease);
      },
      refuseLease({ context }, refused) {
        const { code, message } = lastFailure();
        const pause = `It has failed ${context.failures} time${context.failures > 1 ? 's' : ''}, so Porthole pauses before it tries again.`;
        leases.reject(refused.lease, new PortholeError(code, `${pause} ${message}`));
      },

      probe() {
        const probed = lease;
        probed?.pages.ping().then(() => tell(probed.browser, { type: 'probe.answered' }), ignore);
      },
      freeze() {
        frozenAt = runtime.clock.now();
        lease?.browser.freeze().catch((error: unknown) => runtime.report('A browser could not be frozen', error));
      },
      thaw() {
        if (!lease) return;
        const { browser, pages } = lease;
        browser
          .thaw()
          .then(() => pages.catchUp(runtime.clock.now() - frozenAt))
          .then(
            () => tell(browser, { type: 'wake.finished' }),
            () => tell(browser, { type: 'browser.exited' }),
          );
      },
      destroy({ context }) {
        const keepSignInsAs = lease && context.keepsProfile ? id : undefined;
        lease = undefined;
        const browser = browsers.get(context.browser);
        if (browser) void browser.destroy({ keepSignInsAs }).then(() => tell(browser, { type: 'destroy.finished' }));
        else self.send({ type: 'destroy.finished' });
      },
    },
  };
  const self: Self<'vm'> = runtime.system.spawn('vm', id, effects, { prefix: runtime.newId('b', 7), keepsProfile });
  const hold = (request: LeaseRequest) => events.send('vm', id, { type: 'use.began', ...request });
  return Object.assign(self, {
    hold,
    startFailure: () => failure?.message,
    acquire(request: LeaseRequest, signal: AbortSignal) {
      const granted = leases.wait(request.lease, undefined, signal);
      hold(request);
      return granted;
    },
    release: (held: string) => events.send('vm', id, { type: 'use.ended', lease: held }),
  });
}
