import type { Sidecars } from '../sidecar/sidecar.ts';
import { browserRestarted, freshBrowserNotice } from './losses.ts';
import type { BrowserSource } from './source.ts';

/** An isolated Chromium that Porthole starts and destroys. */
export const sidecarSource = (sidecars: Sidecars, keepsSignIns: (workspace: string) => boolean): BrowserSource => ({
  isPooled: true,
  isShownInPanel: true,
  keepsPagesOpen: false,
  needsApproval: false,
  managesSignIns: true,

  specFor: async ({ isolation, network }, saved) => ({
    isolation: await sidecars.resolve(isolation, saved === 'process'),
    network,
  }),
  fallbackReason: sidecars.fallbackReason,
  launch: (launch) => sidecars.launch(launch),
  keepsProfile: keepsSignIns,

  ruleIn: () => 'allowed',
  grantKind: (keepsProfile) => (keepsProfile ? 'signedIn' : 'disposable'),

  health: {
    name: 'browser',
    async check({ isolation }, state) {
      if (state === 'failed') throw new Error('The browser did not start the last time');
      return { state, isolation: await sidecars.resolve(isolation) };
    },
  },

  messages: {
    whereToAnswer: 'in the panel, which "porthole open" shows',
    lossNotice: freshBrowserNotice,
    runLostTab: "The run's tab was closed.",
    runLostBrowser: (loss) => browserRestarted(loss, ' The steps of this run are not undone, and none was repeated.'),
  },
});
