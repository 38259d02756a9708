import type { Environment } from '../../../protocol/config/home.ts';
import { withProxyScheme } from '../../../protocol/proxy-address.ts';
import { matchingPattern } from './host-list.ts';
import type { Destination } from './socks.ts';

/** Picks a destination's upstream proxy from the environment: `HTTP_PROXY` for port 80, `HTTPS_PROXY`, `ALL_PROXY`. */
export function upstreamsIn(env: Environment): (destination: Destination) => URL | undefined {
  const variable = (name: string) => (env[name.toLowerCase()] || env[name])?.trim();
  // As in curl, an entry covers its subdomains, with or without a leading dot.
  const exempt = (variable('NO_PROXY') ?? '')
    .split(/[\s,]+/)
    .flatMap((entry) => [entry, entry.replace(/^\*?\.?/, '*.')]);

  return (destination) => {
    const name = [...(destination.port === 80 ? ['HTTP_PROXY'] : []), 'HTTPS_PROXY', 'ALL_PROXY'].find(variable);
    const value = name && variable(name);
    if (!value || matchingPattern(exempt, destination)) return undefined;
    const url = withProxyScheme(value);
    if (/^(https?|socks(5h?)?):/i.test(url) && URL.canParse(url)) return new URL(url);
    // Fail rather than bypass the proxy. The value is left out of the message, as it may hold a password.
    throw new Error(`${name} is not the address of an http, https or socks5 proxy`);
  };
}
