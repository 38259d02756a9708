import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { connectHost } from '../../../actors/host/connect.ts';
import { homeFolder, type Environment } from '../../../protocol/config/home.ts';
import { showSession } from '../common/show-session.ts';
import { addressAdvice, openWindow } from '../common/window.ts';

/** The pause between steps, so that a person can follow them. */
const PACE_MS = 700;
const WINDOW_TIMEOUT_MS = 20_000;

/** The demo, played in the app of `porthole open`. */
export interface Show {
  pause(): Promise<void>;
  /** Does nothing where no window can be opened. */
  openReport(path: string): Promise<void>;
  /** Resolves when the person presses Ctrl+C, or the host stops. */
  stay(): Promise<void>;
  close(): Promise<void>;
}

export async function openShow({
  home,
  env,
  signal,
}: {
  home: string;
  env: Environment;
  signal: AbortSignal;
}): Promise<Show> {
  const host = await connectHost({ home, env });
  const workspace = host.workspace('demo');
  await showSession(workspace.session('sign-up'));
  // The window outlives the demo's home, so its profile is in the person's own.
  const hasWindow = await openWindow(await workspace.appUrl({ singleUse: true }), homeFolder());
  if (hasWindow) {
    // Only a viewer can have started this browser, so once it runs the window is open.
    await new Promise<void>((resolve) => {
      host.subscribe((event) => event.type === 'workspace' && event.workspace.browser === 'running' && resolve());
      sleep(WINDOW_TIMEOUT_MS, undefined, { signal, ref: false }).then(resolve, () => resolve());
    });
  }
  return {
    pause: () => sleep(hasWindow ? PACE_MS : 0, undefined, { signal }),
    async openReport(path) {
      if (hasWindow) await openWindow(pathToFileURL(path).href, homeFolder());
    },
    async stay() {
      if (!hasWindow) console.log(`\n${addressAdvice(await workspace.appUrl())}`);
      console.log('\nThe browser is yours now: click, type, or press F12 in it. Ctrl+C here ends the demo.');
      if (!signal.aborted) await Promise.race([once(signal, 'abort'), host.closed]);
    },
    close: () => host.close(),
  };
}
