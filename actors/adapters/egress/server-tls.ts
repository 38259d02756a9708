import type { TLSSocket } from 'node:tls';

const MAX_CHAIN = 10;

/** The proxy's own TLS connection to a local server. Chromium sees only the proxy's stand-in certificate. */
export interface ServerTls {
  /** DER, with the server's own certificate first. */
  chain: Buffer[];
  /** Whether the chain leads to an authority that Node trusts, is in date, and names the host. */
  isVerified: boolean;
  /** As `TLSv1.3`. */
  protocol: string;
  cipher: string;
}

export function serverTlsOf(socket: TLSSocket): ServerTls {
  const chain: Buffer[] = [];
  let link: { raw?: Buffer; issuerCertificate?: typeof link } | undefined = socket.getPeerCertificate(true);
  // A root is its own issuer.
  for (; link?.raw && chain.length < MAX_CHAIN && !chain.at(-1)?.equals(link.raw); link = link.issuerCertificate)
    chain.push(link.raw);
  const [protocol, cipher] = [socket.getProtocol() ?? '', socket.getCipher().standardName];
  return { chain, isVerified: socket.authorized, protocol, cipher };
}
