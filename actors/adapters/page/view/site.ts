import { X509Certificate } from 'node:crypto';
import type { Certificate, SiteInformation } from '../../../../protocol/panel-state.ts';
import { optional } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { clip } from '../../../../protocol/quote.ts';

const MAX_CHAIN = 10;
const MAX_NAMES = 20;
const TIMEOUT_MS = 3_000;
const THIS_MACHINE = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

export async function siteOf(tab: Tab): Promise<SiteInformation> {
  const url = URL.parse(tab.frames.main.url);
  if (!url || !/^https?:$/.test(url.protocol)) return { origin: '', connection: 'none', certificates: [] };
  const { origin, protocol, hostname } = url;
  if (protocol === 'http:')
    return { origin, connection: THIS_MACHINE.test(hostname) ? 'local' : 'plain', certificates: [] };

  const { session, detach } = await tab.openSession();
  try {
    const reported = new Promise<{ securityState: string; chain: string[] }>((resolve) =>
      session.on('Security.visibleSecurityStateChanged', ({ visibleSecurityState: state }) =>
        resolve({ securityState: state.securityState, chain: state.certificateSecurityState?.certificate ?? [] }),
      ),
    );
    await optional(session.send('Security.enable'));
    const { securityState, chain = [] } = (await tryWithin(TIMEOUT_MS, reported)) ?? {};
    const connection = securityState === 'secure' ? 'secure' : 'untrusted';
    return { origin, connection, certificates: chain.slice(0, MAX_CHAIN).map(certificateOf) };
  } finally {
    detach();
  }
}

function certificateOf(base64: string): Certificate {
  const certificate = new X509Certificate(Buffer.from(base64, 'base64'));
  const names = certificate.subjectAltName?.split(', ').slice(0, MAX_NAMES) ?? [];
  return {
    subject: nameIn(certificate.subject),
    issuer: nameIn(certificate.issuer),
    validFrom: new Date(certificate.validFrom).toISOString(),
    validTo: new Date(certificate.validTo).toISOString(),
    names: names.map((name) => clip(name.replace(/^[^:]*:/, ''), 200)),
    fingerprint: certificate.fingerprint256,
  };
}

/** A certificate that names its hosts elsewhere may have no subject at all. */
const nameIn = (fields = '') => clip((/^CN=(.*)$/m.exec(fields) ?? /^O=(.*)$/m.exec(fields))?.[1] ?? fields, 200);
