// DevTools shows what a page says, so it gets an origin that never serves the app, and so never holds the app's token.
import type { Server } from 'node:http';
import { listenAt, listenOnLocalhost } from '../../../protocol/transport/listen.ts';
import { portOf } from '../../../protocol/transport/port.ts';

/** The gateway's HTTP servers, which share their handlers. */
export interface Listeners {
  servers: [main: Server, ...others: Server[]];
  ports: [main: number, ...others: number[]];
  /**
   * The host and port of DevTools. The app's is `localhost` on the main port, so that one forwarded port serves both.
   * An embedding app's is a second port of `127.0.0.1`, which its Content Security Policy already allows.
   */
  devToolsHosts: { app: string; embedded: string };
}

/** With `forwardedPort`, another machine listens there and hands over its connections. */
export async function listen(newServer: () => Server, forwardedPort: number | undefined): Promise<Listeners> {
  const main = newServer();
  if (forwardedPort) {
    const host = `localhost:${forwardedPort}`;
    return { servers: [main], ports: [forwardedPort], devToolsHosts: { app: host, embedded: host } };
  }
  const [second, ipv6] = [newServer(), newServer()];
  const [port] = await Promise.all([listenOnLocalhost(main, ipv6), listenAt(second, { host: '127.0.0.1', port: 0 })]);
  const embedded = `127.0.0.1:${portOf(second)}`;
  return {
    servers: [main, second, ipv6],
    ports: [port, portOf(second)],
    devToolsHosts: { app: `localhost:${port}`, embedded },
  };
}
