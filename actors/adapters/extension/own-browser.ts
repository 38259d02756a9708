import { ignore } from '../../../protocol/abort.ts';
import { OWN_BROWSER } from '../../../protocol/own-browser.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Sidecars } from '../sidecar/sidecar.ts';
import type { Bridge, BridgeOptions } from './bridge.ts';

/** Of its workspace. */
export const OWN_BROWSER_ID = idOf('w', OWN_BROWSER);

/** The person's own browser, as the actors see it. Its tabs come through `Sidecars`, as any browser's do. */
export interface OwnBrowser {
  /** Starts to listen for the extension, unless that is so already. */
  open(): void;
  /** Rejects, and says how to mend it, unless an extension is paired now. */
  check(): Promise<{ url: string; version: string }>;
  /** Has the extension lend the tab that the person has selected. Gives the id of its target. */
  borrowSelected(): Promise<string>;
}

export interface Lending extends OwnBrowser {
  /** Adds the person's browser, which is the kept profile of its workspace, to `sidecars`. */
  among(sidecars: Sidecars): Sidecars;
  reviewKey(): Promise<void>;
  close(): Promise<void>;
}

/** No code is loaded, and no port opened, until an agent asks for the person's browser. */
export function lendingOwnBrowser(options: BridgeOptions, runtime: () => Promise<Runtime>): Lending {
  let loaded: Promise<Bridge> | undefined;
  const bridge = () =>
    (loaded ??= Promise.all([import('./bridge.ts'), runtime()]).then(
      ([{ Bridge }, started]) => new Bridge(options, started),
    ));
  const extension = () => bridge().then((open) => open.extension());

  return {
    // A failure is for the first call to meet again.
    open: () =>
      void bridge()
        .then((closed) => closed.open())
        .catch(ignore),
    check: async () => ({ url: (await bridge()).url, version: (await extension()).paired.version }),
    borrowSelected: async () => (await extension()).borrowSelected(),
    among: (sidecars) => ({
      ...sidecars,
      launch: (launch) =>
        launch.keptProfile === OWN_BROWSER_ID ? bridge().then((open) => open.lend(launch.id)) : sidecars.launch(launch),
    }),
    reviewKey: async () => (await loaded)?.reviewKey(),
    close: async () => (await loaded?.catch(ignore))?.close(),
  };
}
