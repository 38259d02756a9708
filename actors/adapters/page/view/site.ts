import type { Protocol } from 'devtools-protocol';
import type { SiteInformation } from '../../../../protocol/panel-state.ts';
import { ASKED_PERMISSIONS } from '../../../../protocol/prompts.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Tab } from '../tab/tab.ts';
import { correctSecurityState, describeCertificate, isStandIn } from './certificates.ts';

const MAX_CHAIN = 10;
const TIMEOUT_MS = 3_000;
const THIS_MACHINE = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

export async function siteOf(tab: Tab): Promise<SiteInformation> {
  const { site } = tab.requests;
  const permissions = ASKED_PERMISSIONS.flatMap((name) => tab.browser.permissions.choiceOf(site, name) ?? []);
  return { ...(await connectionOf(tab)), permissions };
}

async function connectionOf(tab: Tab): Promise<Omit<SiteInformation, 'permissions'>> {
  const { url: address, unreachableUrl } = tab.frames.main;
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return { origin: '', connection: 'none', certificates: [] };
  const { origin, protocol, hostname } = url;
  if (protocol === 'http:')
    return { origin, connection: THIS_MACHINE.test(hostname) ? 'local' : 'plain', certificates: [] };

  const reported = await securityStateOf(tab);
  const isProxied = reported !== undefined && isStandIn(reported);
  const state = reported && correctSecurityState(reported, tab.browser.serverTls(origin));
  const chain = state?.certificateSecurityState?.certificate.slice(0, MAX_CHAIN) ?? [];
  if (!chain.length && (unreachableUrl || !isProxied)) return { origin, connection: 'unknown', certificates: [] };
  return {
    origin,
    connection: state?.securityState === 'secure' ? 'secure' : isProxied ? 'unverified' : 'untrusted',
    certificates: chain.map((base64) => describeCertificate(Buffer.from(base64, 'base64'))),
  };
}

async function securityStateOf(tab: Tab): Promise<Protocol.Security.VisibleSecurityState | undefined> {
  const { session, detach } = await tab.openSession();
  try {
    const reported = new Promise<Protocol.Security.VisibleSecurityState>((resolve) =>
      session.on('Security.visibleSecurityStateChanged', ({ visibleSecurityState }) => resolve(visibleSecurityState)),
    );
    await optional(session.send('Security.enable'));
    return await tryWithin(TIMEOUT_MS, reported);
  } finally {
    detach();
  }
}
