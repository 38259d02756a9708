import type { Duplex } from 'node:stream';
import { messageOf, systemCodeOf } from '../../../protocol/errors.ts';
import type { Dialer } from './dialer.ts';
import { allowedAddresses, Refusal, type EgressRules } from './egress-policy.ts';
import { CONNECTED, readRequest, REFUSED, type Destination } from './socks.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 1_024;
const MAX_REMEMBERED_FAILURES = 256;

/** How one workspace reaches the network. */
export interface Route extends EgressRules {
  dialer: Dialer;
  /** Takes the connections to a name that Porthole serves itself, such as that of the workspace's `file:` pages. */
  ownSite?: (host: string) => Duplex | undefined;
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused: nothing listens there',
  ENOTFOUND: 'the name is not known',
  EAI_AGAIN: 'the name could not be looked up',
  ENETUNREACH: 'the network is unreachable',
  EHOSTUNREACH: 'the host is unreachable',
  ETIMEDOUT: 'the connection timed out',
  ABORT_ERR: 'the connection timed out',
};

export function destinationOf(url: URL): Destination {
  const port = Number(url.port || (['https:', 'wss:'].includes(url.protocol) ? 443 : 80));
  return { host: url.hostname.replace(/^\[(.*)\]$/, '$1'), port };
}

const keyOf = ({ host, port }: Destination) => `${host} ${port}`;

/** One browser's only way out. It lets nothing through until it has a route, which a spare browser has not. */
export class EgressProxy {
  route: Route | undefined;
  readonly #connections = new Set<Duplex>();
  readonly #failures = new Map<string, string>();

  readonly accept = (browser: Duplex): void => {
    browser.on('error', () => browser.destroy());
    if (this.#connections.size >= MAX_CONNECTIONS) return void browser.destroy();
    this.#connections.add(browser.on('close', () => this.#connections.delete(browser)));
    this.#tunnel(browser).catch(() => browser.end(REFUSED, () => browser.destroy()));
  };

  async connect(destination: Destination, signal: AbortSignal): Promise<Duplex> {
    const key = keyOf(destination);
    try {
      const { route } = this;
      if (!route) throw new Refusal('this browser serves no workspace yet');
      const server =
        route.ownSite?.(destination.host) ??
        (await route.dialer.dial(await allowedAddresses(destination, route, route.dialer), destination.port, signal));
      this.#failures.delete(key);
      return server;
    } catch (error) {
      const cause = CAUSES[systemCodeOf(error) ?? ''] ?? messageOf(error);
      this.#failures.set(key, error instanceof Refusal ? `blocked by policy: ${cause}` : cause);
      const [oldest] = this.#failures.keys();
      if (oldest && this.#failures.size > MAX_REMEMBERED_FAILURES) this.#failures.delete(oldest);
      throw error;
    }
  }

  explainFailure(url: string): string | undefined {
    return URL.canParse(url) ? this.#failures.get(keyOf(destinationOf(new URL(url)))) : undefined;
  }

  close(): void {
    this.route = undefined;
    for (const connection of this.#connections) connection.destroy();
  }

  async #tunnel(browser: Duplex): Promise<void> {
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
    const server = await this.connect(await readRequest(browser, signal), signal);
    server.on('error', () => browser.destroy());
    if (browser.destroyed) return void server.destroy();
    browser.on('close', () => server.destroy());
    browser.write(CONNECTED);
    browser.pipe(server).pipe(browser);
  }
}
