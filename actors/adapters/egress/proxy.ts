import { createHash, generateKeyPairSync, type KeyPairKeyObjectResult } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { untilAborted } from '../../../protocol/abort.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { EgressPolicy, EgressBlocked, type EgressRules, type CheckedDestination } from './egress-policy.ts';
import { FailureLog } from './failure-log.ts';
import { inspect } from './local-tunnel.ts';
import { fromPublicPage, permitRequest } from './request-policy.ts';
import { resetWhenBroken } from './reset.ts';
import { ServerProtocols, VersionMismatch, type HttpVersion } from './server-protocols.ts';
import { serverTlsOf, type ServerTls } from './server-tls.ts';
import { authorityOf, CONNECTED, destinationOf, readRequest, REFUSED, type Destination } from './socks.ts';
import { SocketCloses } from './socket-closes.ts';
import { InitiatorLog } from './initiator-log.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 1_024;
const MAX_TLS_SERVERS = 256;

export interface Route extends EgressRules {
  /** Serves connections to a name that Porthole hosts itself, such as the origin of the workspace's `file:` pages. */
  ownSite?: (host: string) => Duplex | undefined;
  /** Why that site last refused this URL. */
  ownRefusal?: (url: string) => string | undefined;
}

/**
 * The SOCKS5 proxy for all of one browser's traffic. It blocks everything until it has a route, as for a spare browser.
 */
export class EgressProxy {
  route: Route | undefined;
  readonly initiators = new InitiatorLog();
  readonly socketCloses = new SocketCloses();
  readonly #policy = new EgressPolicy();
  readonly #failures = new FailureLog();
  readonly #protocols = new ServerProtocols();
  readonly #serverTls = new BoundedMap<string, ServerTls>(MAX_TLS_SERVERS);
  readonly #connections = new Set<Duplex>();
  #key: KeyPairKeyObjectResult | undefined;

  /** The SPKI hash of the key with which this proxy terminates TLS to local addresses, for Chromium's command line. */
  get trustedKey(): string {
    const publicKey = this.#ownKey.publicKey.export({ type: 'spki', format: 'der' });
    return createHash('sha256').update(publicKey).digest('base64');
  }

  readonly accept = (browser: Duplex): void => {
    browser.on('error', () => browser.destroy());
    if (this.#connections.size >= MAX_CONNECTIONS) return void browser.destroy();
    this.#connections.add(browser.on('close', () => this.#connections.delete(browser)));
    this.#tunnel(browser).catch(() => browser.end(REFUSED, () => browser.destroy()));
  };

  /** Opens a connection for the host itself, under the egress policy of `page`. It uses TLS if `url` is https. */
  async connectFor(page: string, url: URL, signal: AbortSignal): Promise<Duplex> {
    const destination = destinationOf(url);
    const own = this.#route.ownSite?.(destination.host);
    if (own) return own;
    const checked = await this.#locate(destination, signal);
    if (checked.scope !== 'public' && !this.#policy.isLocalPage(page)) throw fromPublicPage();
    if (url.protocol !== 'https:') return this.#dial(checked, signal);
    return this.#dial(checked, signal, checked.scope === 'public' ? ['http/1.1'] : ['h2', 'http/1.1']);
  }

  explainFailure(address: string): string | undefined {
    if (!URL.canParse(address)) return undefined;
    const url = new URL(address.replace(/^ws/, 'http').replace(/#.*/, ''));
    const cause = this.#failures.causeFor(authorityOf(destinationOf(url))) ?? this.#failures.causeFor(url.href);
    return cause ?? this.route?.ownRefusal?.(url.href);
  }

  /** Whether a request for this URL still waits for its connection. */
  isConnecting(address: string): boolean {
    if (!URL.canParse(address)) return false;
    const url = new URL(address.replace(/#.*/, ''));
    return [authorityOf(destinationOf(url)), url.href].some((key) => this.#failures.isAttempting(key));
  }

  /** What the proxy's latest TLS connection to this URL's host and port found, if that is a local server. */
  serverTls(address: string): ServerTls | undefined {
    return URL.canParse(address) ? this.#serverTls.get(authorityOf(destinationOf(new URL(address)))) : undefined;
  }

  close(): void {
    this.route = undefined;
    for (const connection of this.#connections) connection.destroy();
  }

  get #route(): Route {
    if (this.route) return this.route;
    throw new EgressBlocked('this browser serves no workspace yet');
  }

  get #ownKey(): KeyPairKeyObjectResult {
    return (this.#key ??= generateKeyPairSync('ec', { namedCurve: 'P-256' }));
  }

  async #tunnel(browser: Duplex): Promise<void> {
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
    const destination = await readRequest(browser, signal);
    const target = await this.#failures.track(authorityOf(destination), async () => {
      const own = this.#route.ownSite?.(destination.host);
      if (own) return own;
      const checked = await this.#locate(destination, signal);
      return checked.scope === 'public' ? this.#dial(checked, signal) : checked;
    });
    if ('scope' in target) return this.#inspect(browser, target);
    resetWhenBroken(browser, target);
    target.on('error', () => browser.destroy());
    if (browser.destroyed) return void target.destroy();
    browser.on('close', () => target.destroy());
    browser.write(CONNECTED);
    browser.pipe(target).pipe(browser);
  }

  #inspect(browser: Duplex, checked: CheckedDestination): Promise<void> {
    browser.write(CONNECTED);
    const authority = authorityOf(checked);
    return inspect(browser, {
      key: this.#ownKey,
      authority,
      protocols: this.#protocols,
      socketCloses: this.socketCloses,
      dial: (alpn) => this.#dial(checked, AbortSignal.timeout(CONNECT_TIMEOUT_MS), alpn),
      admit: (head, isSecure, connect) => {
        const origin = new URL(`${isSecure ? 'https' : 'http'}://${authority}`);
        const url = origin.origin + head.path;
        return this.#failures.track(url, async () => {
          const initiator = await permitRequest(head, url, {
            checked,
            isOpened: checked.isAllowListed || (this.#route.opened?.hasOrigin(origin) ?? false),
            isLocalPage: (page) => this.#policy.isLocalPage(page),
            initiators: this.initiators,
          });
          await connect().catch((error: unknown) => {
            // Chromium sends the request again, and does not report it again.
            if (initiator && error instanceof VersionMismatch) this.initiators.record(initiator);
            throw error;
          });
        });
      },
    });
  }

  #locate(destination: Destination, signal: AbortSignal): Promise<CheckedDestination> {
    return untilAborted(this.#policy.locate(destination, this.#route), signal);
  }

  /** Uses TLS if `alpn` is given. */
  async #dial(checked: CheckedDestination, signal: AbortSignal, alpn?: HttpVersion[]): Promise<Duplex> {
    const { dialer, upstreamFor, extraRoots = [] } = this.#route;
    const upstream = checked.scope === 'public' ? upstreamFor?.(checked) : undefined;
    const way = { dialer: dialer.hostsOwn ?? dialer, extraRoots };
    const socket = upstream
      ? await (await import('./upstream-tunnel.ts')).tunnelThrough(upstream, checked, way, signal)
      : await dialer.dial(checked.addresses, checked.port, signal);
    if (!alpn) return socket;
    const { secure, mustVerify } = await import('./tls.ts');
    const secured = await secure(
      socket.on('error', () => socket.destroy()),
      checked.host,
      { verify: mustVerify(checked), alpn, extraRoots },
      signal,
    );
    if (checked.scope !== 'public') this.#serverTls.set(authorityOf(checked), serverTlsOf(secured));
    return secured;
  }
}
