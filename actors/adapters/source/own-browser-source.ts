import { blockedByPolicy, PortholeError } from '../../../protocol/errors.ts';
import { localDialer } from '../../../protocol/transport/dialer.ts';
import { checkBeforeLookup, EgressBlocked, type EgressRules } from '../egress/egress-policy.ts';
import { destinationOf } from '../egress/socks.ts';
import type { OwnBrowser } from '../extension/own-browser.ts';
import { CHECK_THE_PAGE } from './losses.ts';
import type { BrowserSource } from './source.ts';

/** The person's own signed-in browser, reached through the extension. */
export const ownBrowserSource = (browser: OwnBrowser): BrowserSource => ({
  isPooled: false,
  isShownInPanel: false,
  keepsPagesOpen: true,
  needsApproval: true,
  managesSignIns: false,

  // The browser runs as the person started it, whatever the session's settings say.
  specFor: () => Promise.resolve({ isolation: 'process', network: 'open' }),
  launch: ({ id }) => browser.attach(id),
  prepare: () => browser.listen(),
  isConnected: () => browser.isConnected(),
  keepsProfile: () => true,
  async borrowSelectedTab(pages) {
    const page = await pages.tabOfTarget?.(await browser.borrowSelected());
    if (!page) throw new Error("This driver cannot use the person's own browser");
    return page;
  },

  ruleIn: (policy) => policy.inOwnBrowser,
  grantKind: () => 'mine',
  checkAddress,

  health: { name: 'extension', check: () => browser.check() },

  messages: {
    whereToAnswer: "in the Porthole extension's side panel",
    lossNotice: () => "Note: Porthole had let go of the person's browser, so earlier tab ids and refs no longer hold.",
    runLostTab: "The run's tab was closed, or the person took it back.",
    runLostBrowser: () =>
      new PortholeError(
        'EXTENSION_UNAVAILABLE',
        `The link to the person's browser was lost during the run. Call browser_connection. ${CHECK_THE_PAGE}`,
      ),
  },
});

/** With no proxy in the way, only the address itself can be checked against the network rules. */
function checkAddress(url: URL, rules: EgressRules): void {
  if (url.protocol === 'file:')
    throw blockedByPolicy('A file: address cannot be opened here. Use an http or https one.');
  try {
    checkBeforeLookup(destinationOf(url), { ...rules, dialer: localDialer });
  } catch (error) {
    if (!(error instanceof EgressBlocked)) throw error;
    throw blockedByPolicy(`${url.origin} may not be opened: ${error.message}. Go on without it.`);
  }
}
