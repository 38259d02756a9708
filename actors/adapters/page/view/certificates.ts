// The proxy terminates TLS to local servers, so Chromium reports the proxy's stand-in certificate, and calls it secure.
// These functions put the server's own certificate, and whether it was verified, in its place.
import { X509Certificate } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import type { Certificate } from '../../../../protocol/panel-state.ts';
import { clip } from '../../../../protocol/quote.ts';
import { STAND_IN_NAME } from '../../egress/certificate.ts';
import type { ServerTls } from '../../egress/server-tls.ts';

const MAX_NAMES = 20;
/** The stand-in names no hosts. */
const STAND_IN_ISSUE = 'cert-missing-subject-alt-name';

export function describeCertificate(der: Buffer): Certificate {
  const certificate = new X509Certificate(der);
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

/** The fields that CDP's two descriptions of a connection share. */
function connectionOf({ chain: [own], protocol, cipher }: ServerTls) {
  if (!own) return undefined;
  const { subject, issuer, validFrom, validTo, names } = describeCertificate(own);
  return {
    ...{ protocol: protocol.replace('v', ' '), cipher, keyExchange: '', keyExchangeGroup: undefined, mac: undefined },
    ...{ subjectName: subject, issuer, sanList: names },
    ...{ validFrom: Date.parse(validFrom) / 1_000, validTo: Date.parse(validTo) / 1_000 },
  };
}

export const chainOf = (tls: ServerTls | undefined): string[] => tls?.chain.map((der) => der.toString('base64')) ?? [];

/** Only a connection to the proxy is valid under that name. Any other keeps Chromium's error. */
export const isStandIn = ({ certificateSecurityState: certificate }: Protocol.Security.VisibleSecurityState): boolean =>
  certificate?.subjectName === STAND_IN_NAME && !certificate.certificateNetworkError;

export function correctSecurityState(
  state: Protocol.Security.VisibleSecurityState,
  tls: ServerTls | undefined,
): Protocol.Security.VisibleSecurityState {
  const { certificateSecurityState: reported } = state;
  if (!reported || !isStandIn(state)) return state;
  const connection = tls && connectionOf(tls);
  const certificateNetworkError = tls?.isVerified ? undefined : 'not verified by Porthole';
  return {
    ...state,
    securityState: tls?.isVerified ? state.securityState : 'insecure-broken',
    securityStateIssueIds: state.securityStateIssueIds.filter((issue) => issue !== STAND_IN_ISSUE),
    certificateSecurityState: connection && {
      ...reported,
      ...connection,
      certificate: chainOf(tls),
      certificateNetworkError,
    },
  };
}

/** Returns the fields of `response` that differ for the server's own certificate. */
export function correctResponse(
  { securityDetails: reported, securityState }: Protocol.Network.Response,
  tls: ServerTls | undefined,
): Partial<Protocol.Network.Response> {
  if (reported?.subjectName !== STAND_IN_NAME) return {};
  const connection = tls && connectionOf(tls);
  return {
    securityState: tls?.isVerified ? securityState : 'insecure-broken',
    securityDetails: connection && { ...reported, ...connection, serverSignatureAlgorithm: undefined },
  };
}
