import { PROXY_CHECK_HOST } from '../../egress/egress-policy.ts';
import { optional } from '../cdp/session.ts';
import type { BrowserOwner } from '../driver.ts';
import type { Tab } from '../tab/tab.ts';

const CHECK_URL = `http://${PROXY_CHECK_HOST}/`;

/** An administrator's policy wins over `--proxy-server`. None of the network's rules would then hold. */
export async function checkProxy({ session, target }: Tab, owner: Pick<BrowserOwner, 'explainFailure'>): Promise<void> {
  const options = { disableCache: true, includeCredentials: false };
  await optional(session.send('Network.loadNetworkResource', { frameId: target.targetId, url: CHECK_URL, options }));
  if (owner.explainFailure(CHECK_URL) !== undefined) return;
  throw new Error(
    "It does not use Porthole's proxy, as when an administrator has set the policy ProxySettings (see chrome://policy). " +
      'Name a browser that is not managed, such as Chrome for Testing, in the setting chromium',
  );
}
