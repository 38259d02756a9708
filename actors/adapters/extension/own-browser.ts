import { ignore } from '../../../protocol/abort.ts';
import type { Sidecar } from '../sidecar/sidecar.ts';
import type { Bridge, BridgeHooks, BridgeOptions } from './bridge.ts';

/** The person's own browser, as the actors see it. */
export interface OwnBrowser {
  /** Starts to listen for the extension. Idempotent; a failure is reported to the first call instead. */
  listen(): void;
  /** Whether an extension is paired now. */
  isConnected(): Promise<boolean>;
  /** Rejects, and says how to fix it, unless an extension is paired now. */
  check(): Promise<{ url: string; version: string }>;
  /** Attaches to the browser, which the actors will know by this id. */
  attach(id: string): Promise<Sidecar>;
  /** Asks the extension for the tab that the person has selected, and returns its target id. */
  borrowSelected(): Promise<string>;
}

interface LazyOwnBrowser extends OwnBrowser {
  /** Disconnects an extension whose pairing key has been replaced. */
  reviewKey(): Promise<void>;
  close(): Promise<void>;
}

/** Loads no code, and opens no port, until an agent asks for the person's browser. */
export function lazyOwnBrowser(options: BridgeOptions, hooks: () => Promise<BridgeHooks>): LazyOwnBrowser {
  let loaded: Promise<Bridge> | undefined;
  const bridge = () =>
    (loaded ??= Promise.all([import('./bridge.ts'), hooks()]).then(
      ([{ Bridge }, given]) => new Bridge(options, given),
    ));
  const extension = async () => (await bridge()).extension();

  return {
    listen: () =>
      void bridge()
        .then((closed) => closed.open())
        .catch(ignore),
    isConnected: async () => (await loaded)?.isConnected ?? false,
    check: async () => ({ url: (await bridge()).url, version: (await extension()).paired.version }),
    attach: async (id) => (await bridge()).attach(id),
    borrowSelected: async () => (await extension()).borrowSelected(),
    reviewKey: async () => (await loaded)?.reviewKey(),
    close: async () => (await loaded?.catch(ignore))?.close(),
  };
}
