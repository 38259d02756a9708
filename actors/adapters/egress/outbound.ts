import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../../protocol/config/home.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { withProxyScheme } from '../../../protocol/proxy-address.ts';
import type { OutboundSettings } from '../../../protocol/settings.ts';
import { localDialer, type Dialer } from '../../../protocol/transport/dialer.ts';
import type { Destination } from './socks.ts';
import { upstreamsIn } from './upstream.ts';

/** How this machine reaches the internet, for pages, downloads and models alike. */
export interface Outbound {
  dialer: Dialer;
  upstreamFor: (destination: Destination) => URL | undefined;
  extraRoots: X509Certificate[];
}

export const outboundOf = (env: Environment, settings: OutboundSettings = {}): Outbound => ({
  dialer: localDialer,
  upstreamFor: upstreamsIn({ ...env, ...proxyVariables(settings) }),
  extraRoots: readExtraRoots(settings),
});

/** The settings as the variables that other programs read. These win over the ones in upper case. */
export const proxyVariables = ({ proxy, noProxy }: OutboundSettings): Environment => ({
  ...(proxy && { http_proxy: withProxyScheme(proxy), https_proxy: withProxyScheme(proxy) }),
  ...(noProxy && { no_proxy: noProxy }),
});

/** Reads a PEM bundle, or the single DER certificate that Windows and macOS export. */
export function readExtraRoots({ extraCaCerts }: OutboundSettings): X509Certificate[] {
  if (!extraCaCerts) return [];
  const path = /^~[/\\]/.test(extraCaCerts) ? join(homedir(), extraCaCerts.slice(2)) : extraCaCerts;
  try {
    const bytes = readFileSync(path);
    const text = bytes.toString('latin1').replaceAll('\0', '');
    const blocks = [...text.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-----END/g)];
    const encoded = blocks.length > 0 ? blocks.map(([, body = '']) => Buffer.from(body, 'base64')) : [bytes];
    return encoded.map((der) => new X509Certificate(der));
  } catch (cause) {
    const problem = existsSync(path) ? 'holds no readable certificate' : 'does not exist';
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `The setting extraCaCerts names ${path}, which ${problem}. Give a PEM file of certificates, or unset it.`,
      { cause },
    );
  }
}
