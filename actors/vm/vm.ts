import { timeoutFactor, vmDelays, type VmContext } from '../../machines/vm.ts';
import { ignore } from '../../protocol/abort.ts';
import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { EventOf } from '../../protocol/events.ts';
import { OWN_BROWSER_ID } from '../adapters/extension/own-browser.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Self, View } from '../runtime/system.ts';
import { spawnTab } from '../tab/tab.ts';
import type { Desk, Lease } from '../tab/jobs.ts';
import { isRefusal, startFailure, type Browser, type BrowserClient } from './browser.ts';
import type { Route } from '../adapters/egress/proxy.ts';

export interface VmOptions extends Pick<BrowserClient, 'nextRef'> {
  /** The workspace's id, which is the vm's too. */
  id: string;
  desk: Desk;
  keepsProfile: boolean;
  route: Omit<Route, 'network'>;
}

/** The effects of the vm chart: it alone starts, freezes and ends its workspace's browser. */
export function spawnVm(runtime: Runtime, { id, desk, keepsProfile, route, nextRef }: VmOptions): View<'vm'> {
  const { events, browsers, timings } = runtime;
  let lease: Lease | undefined;
  let failure: PortholeError | undefined;
  let downloads = new Map<string, string>();
  let usedAt = 0;

  /** An outcome counts only while the browser that it concerns is still this vm's. */
  const tell = (browser: Browser, event: EventOf<'vm'>) => {
    if (self.state.context.browser === browser.id) self.send(event);
  };
  const bootMs = () => timings.bootMs * timeoutFactor(self.state.context.spec.isolation, timings);
  const lastFailure = () => failure ?? startFailure(`It was not ready after ${bootMs() / 1000} s`);

  async function awaitStart(browser: Browser): Promise<void> {
    try {
      const pages = await browser.started;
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
    idleSince: () => (self.state.matches({ running: 'idle' }) ? usedAt : undefined),
    takeAway: (loss) => self.send({ type: 'destroy.requested', loss }),
    tabOpened: (page, opener) => spawnTab(runtime, { workspace: id, desk, page, opener }),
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
        if (browser) browsers.launch({ id: browser, isolation: spec.isolation, keptProfile }, { isWaiting: true });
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
        // The person's own browser is no guide to what kind of spare will be wanted.
        if (id !== OWN_BROWSER_ID)
          events.send('pool', SINGLETON, { type: 'browser.started', isolation: browser.isolation });
        downloads = new Map();
        browser.serve(client(context));
        for (const tab of browser.tabs.keys()) events.send('workspace', id, { type: 'tab.shown', tab });
      },
      announceFailure({ context }) {
        events.send('workspace', id, { type: 'browser.failed' });
        for (const waiting of context.leases) desk.leases.reject(waiting, lastFailure());
      },
      announceLoss({ context }, { loss }) {
        events.send('workspace', id, { type: 'browser.gone', loss });
        for (const tab of lease?.browser.tabs.keys() ?? []) events.send('tab', tab, { type: 'browser.gone', loss });
        for (const waiting of context.leases) desk.leases.resolve(waiting, undefined);
      },

      grantLeases({ context }) {
        usedAt = runtime.clock.now();
        for (const waiting of context.leases) desk.leases.resolve(waiting, lease);
      },
      refuseLease({ context }, refused) {
        const { code, message } = lastFailure();
        const pause = `It has failed ${context.failures} time${context.failures > 1 ? 's' : ''}, so Porthole pauses before it tries again.`;
        desk.leases.reject(refused.lease, new PortholeError(code, `${pause} ${message}`));
      },

      probe() {
        const probed = lease;
        probed?.pages.ping().then(() => tell(probed.browser, { type: 'probe.answered' }), ignore);
      },
      freeze: () =>
        void lease?.browser.freeze().catch((error: unknown) => runtime.report('A browser could not be frozen', error)),
      thaw() {
        if (!lease) return;
        const { browser, pages } = lease;
        browser
          .thaw()
          .then(() => pages.catchUp())
          .then(
            () => tell(browser, { type: 'wake.finished' }),
            () => tell(browser, { type: 'browser.exited' }),
          );
      },
      destroy({ context }) {
        lease = undefined;
        const browser = browsers.get(context.browser);
        if (browser) void browser.destroy().then(() => tell(browser, { type: 'destroy.finished' }));
        else self.send({ type: 'destroy.finished' });
      },
    },
  };
  const self: Self<'vm'> = runtime.system.spawn('vm', id, effects, { prefix: runtime.newId('b', 7), keepsProfile });
  return self;
}
