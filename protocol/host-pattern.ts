/** One entry of a list of hosts. */
interface HostPattern {
  /** `*`, `*.name` (that name and all under it), a name, or an address without brackets. */
  host: string;
  prefixBits?: number;
  port?: number;
}

const PATTERN = /^(?<wild>\*\.)?(?<host>\*|\[[\da-f:.]+\]|[^\s*/:@?#\\[\]]+)(?:\/(?<bits>\d+))?(?::(?<port>\d+))?$/i;
const BARE_IPV6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*/i;

/** Takes `example.com`, `*.example.com`, `10.0.0.0/8`, `fd00::/8` or `*`, with or without `:port`. */
export function parseHostPattern(text: string): HostPattern | undefined {
  const { wild = '', host, bits, port } = PATTERN.exec(text.trim().replace(BARE_IPV6, '[$&]'))?.groups ?? {};
  if (host === undefined || (host !== '*' && !URL.canParse(`http://${host}`))) return undefined;
  // `URL` normalizes the host as a browser does: lower case, punycode, and dotted decimals.
  const canonical = host === '*' ? host : new URL(`http://${host}`).hostname.replace(/\.$/, '');
  const addressBits = canonical.startsWith('[') ? 128 : /^[\d.]+$/.test(canonical) ? 32 : 0;
  if (!canonical || canonical.startsWith('.') || (wild && (addressBits || host === '*'))) return undefined;
  if (bits !== undefined && (!addressBits || Number(bits) > addressBits)) return undefined;
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65_535)) return undefined;
  return {
    host: wild + canonical.replace(/[[\]]/g, ''),
    prefixBits: bits === undefined ? undefined : Number(bits),
    port: port === undefined ? undefined : Number(port),
  };
}
