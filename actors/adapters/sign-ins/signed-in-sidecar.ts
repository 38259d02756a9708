import { ignore, untilAborted } from '../../../protocol/abort.ts';
import type { Isolation } from '../../../protocol/settings.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Launch, Sidecar } from '../sidecar/sidecar.ts';
import { CookieJar } from './cookie-jar.ts';
import { filesIn } from '../sidecar/storage-files.ts';
import type { Holding } from './vault.ts';

/** The protocol has no event for a cookie that a script sets. */
const COOKIES_EVERY_MS = 2_000;

/** How long a browser may take to give up its cookies, and then again to close. One that hangs is not waited for. */
const patienceMs = (isolation: Isolation) => (isolation === 'vm' ? 45_000 : 8_000);

/** A sidecar that starts with a workspace's sign-ins, and saves them as it runs and when it ends. */
export async function launchKeeping(
  launch: Launch,
  holding: Holding,
  start: (launch: Launch) => Promise<Sidecar>,
  report: Report,
): Promise<Sidecar> {
  let sidecar: Sidecar | undefined;
  try {
    sidecar = await start({ ...launch, storage: holding.storage ?? Buffer.alloc(0) });
    const jar = new CookieJar(sidecar.cdp);
    const refused = holding.cookies ? await untilAborted(jar.fill(holding.cookies.toString()), launch.signal) : 0;
    // A browser that has not shown that it works must never save its emptiness over what is kept.
    await untilAborted(jar.read(), launch.signal).catch(async (error: unknown) => {
      if (launch.signal.aborted) throw error;
      throw new Error(await untilAborted(sidecar?.exited ?? Promise.resolve(''), launch.signal));
    });
    if (refused > 0) report(`Chromium refused ${refused} of the kept cookies`, undefined);
    return keeping(sidecar, jar, holding, patienceMs(launch.isolation), report);
  } catch (error) {
    await sidecar?.destroy();
    holding.release();
    throw error;
  }
}

function keeping(
  sidecar: Sidecar,
  jar: CookieJar,
  holding: Holding,
  waitMs: number,
  report: Report,
): Sidecar {
  const promptly = <Value>(work: Promise<Value>) => untilAborted(work, AbortSignal.timeout(waitMs));
  let saved = holding.cookies?.toString();
  let saving: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let destroyed: Promise<void> | undefined;

  async function saveCookies(): Promise<void> {
    // A browser that gives no answer has crashed or hangs, and that is for its chart to find.
    const cookies = await promptly(jar.read()).catch(ignore);
    if (cookies === undefined || cookies === saved) return;
    await holding.save('cookies', Buffer.from(cookies)).then(
      () => (saved = cookies),
      (error: unknown) => report('Cookies could not be kept', error),
    );
  }

  const checkpoint = () => (saving ??= saveCookies().finally(() => (saving = undefined)));
  function watch(): void {
    clearInterval(timer);
    if (!destroyed) timer = setInterval(() => void checkpoint(), COOKIES_EVERY_MS);
  }
  function stopWatching(): Promise<unknown> {
    clearInterval(timer);
    // One that is under way may have asked before the last change.
    return Promise.all([saving, saveCookies()]);
  }

  async function close(): Promise<void> {
    try {
      await promptly(sidecar.resume()).catch(ignore);
      await stopWatching();
      jar.closeBrowser();
      const storage = await promptly(sidecar.storageAtExit?.() ?? Promise.reject(new Error('It gives no storage')));
      filesIn(storage);
      await holding.save('storage', storage);
    } catch (error) {
      report('localStorage and IndexedDB could not be kept, so the earlier copy stays', error);
    } finally {
      holding.release();
      await sidecar.destroy();
    }
  }

  watch();
  return {
    ...sidecar,
    suspend: () => stopWatching().then(() => (destroyed ? undefined : sidecar.suspend())),
    resume: () => sidecar.resume().then(watch),
    destroy: () => (destroyed ??= close()),
  };
}
