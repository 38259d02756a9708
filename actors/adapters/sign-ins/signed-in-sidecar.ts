import { ignore, untilAborted } from '../../../protocol/abort.ts';
import type { Isolation } from '../../../protocol/settings.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Launch, Sidecar } from '../sidecar/sidecar.ts';
import { CookieJar } from './cookie-jar.ts';
import { filesIn } from '../sidecar/storage-files.ts';
import type { OpenSignIns } from './vault.ts';

/** Cookies are polled, because CDP has no event for a cookie that a script sets. */
const COOKIE_POLL_MS = 2_000;

/** The timeout for reading a browser's cookies, and separately for closing it. */
const timeoutMsFor = (isolation: Isolation) => (isolation === 'vm' ? 45_000 : 8_000);

/** Launches a sidecar with a workspace's sign-ins, and saves them while it runs and when it is destroyed. */
export async function launchSignedIn(
  launch: Launch,
  signIns: OpenSignIns,
  start: (launch: Launch) => Promise<Sidecar>,
  report: Report,
): Promise<Sidecar> {
  let sidecar: Sidecar | undefined;
  try {
    sidecar = await start({ ...launch, storage: signIns.storage ?? Buffer.alloc(0) });
    const jar = new CookieJar(sidecar.cdp);
    const refused = signIns.cookies ? await untilAborted(jar.fill(signIns.cookies.toString()), launch.signal) : 0;
    // Check that the browser works first. A broken one must never overwrite the kept sign-ins with an empty profile.
    await untilAborted(jar.read(), launch.signal).catch(async (error: unknown) => {
      if (launch.signal.aborted) throw error;
      throw new Error(await untilAborted(sidecar?.exited ?? Promise.resolve(''), launch.signal));
    });
    if (refused > 0) report(`Chromium refused ${refused} of the kept cookies`, undefined);
    return savingSignIns(sidecar, jar, signIns, timeoutMsFor(launch.isolation), report);
  } catch (error) {
    await sidecar?.destroy();
    signIns.release();
    throw error;
  }
}

function savingSignIns(
  sidecar: Sidecar,
  jar: CookieJar,
  signIns: OpenSignIns,
  timeoutMs: number,
  report: Report,
): Sidecar {
  const withTimeout = <Value>(work: Promise<Value>) => untilAborted(work, AbortSignal.timeout(timeoutMs));
  let saved = signIns.cookies?.toString();
  let saving: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let destroyed: Promise<void> | undefined;

  async function saveCookies(): Promise<void> {
    // A browser that does not reply has crashed or hung, which the vm actor detects.
    const cookies = await withTimeout(jar.read()).catch(ignore);
    if (cookies === undefined || cookies === saved) return;
    await signIns.save('cookies', Buffer.from(cookies)).then(
      () => (saved = cookies),
      (error: unknown) => report('Cookies could not be kept', error),
    );
  }

  const checkpoint = () => (saving ??= saveCookies().finally(() => (saving = undefined)));
  function watch(): void {
    clearInterval(timer);
    if (!destroyed) timer = setInterval(() => void checkpoint(), COOKIE_POLL_MS);
  }
  function stopWatching(): Promise<unknown> {
    clearInterval(timer);
    // A save in progress may have read the cookies before the last change, so read them again.
    return Promise.all([saving, saveCookies()]);
  }

  async function close(): Promise<void> {
    try {
      await withTimeout(sidecar.resume()).catch(ignore);
      await stopWatching();
      jar.closeBrowser();
      const storage = await withTimeout(sidecar.storageAtExit?.() ?? Promise.reject(new Error('It gives no storage')));
      filesIn(storage);
      await signIns.save('storage', storage);
    } catch (error) {
      report('localStorage and IndexedDB could not be kept, so the earlier copy stays', error);
    } finally {
      signIns.release();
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
