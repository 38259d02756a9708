import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { ignore, untilAborted } from '../../../protocol/abort.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Launch, Sidecar } from '../sidecar/sidecar.ts';
import { SignInSaver } from './saver.ts';
import type { OpenSignIns } from './vault.ts';

/** Cookies are polled, because CDP has no event for a cookie that a script sets. */
const COOKIE_POLL_MS = 2_000;
/** Chromium commits localStorage 1 s after a change (see `launchFlags`), or later if it is busy. CDP cannot hurry it. */
const STORAGE_COMMIT_MS = 2_000;

/** Launches a sidecar with a workspace's sign-ins, and saves them while it runs, on suspension and when it is destroyed. */
export async function launchSignedIn(
  launch: Launch,
  signIns: OpenSignIns,
  start: (launch: Launch) => Promise<Sidecar>,
  report: Report,
): Promise<Sidecar> {
  let sidecar: Sidecar | undefined;
  try {
    sidecar = await start({ ...launch, storage: signIns.storage ?? Buffer.alloc(0) });
    const saver = new SignInSaver(sidecar, signIns, launch.isolation, report);
    const { jar } = saver;
    const refused = signIns.cookies ? await untilAborted(jar.fill(signIns.cookies.toString()), launch.signal) : 0;
    // Check that the browser works first. A broken one must never overwrite the kept sign-ins with an empty profile.
    await untilAborted(jar.read(), launch.signal).catch(async (error: unknown) => {
      if (launch.signal.aborted) throw error;
      throw new Error(await untilAborted(sidecar?.exited ?? Promise.resolve(''), launch.signal));
    });
    if (refused > 0) report(`Chromium refused ${refused} of the kept cookies`, undefined);
    return savingSignIns(sidecar, saver, report);
  } catch (error) {
    await sidecar?.destroy();
    signIns.release();
    throw error;
  }
}

function savingSignIns(sidecar: Sidecar, saver: SignInSaver, report: Report): Sidecar {
  const oneSnapshotAtATime = pLimit(1);
  let polling: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let suspension = new AbortController();
  let freezing: Promise<void> | undefined;
  let destroyed: Promise<void> | undefined;

  function pollCookies(): void {
    clearInterval(timer);
    const poll = () => void (polling ??= saver.saveCookies().finally(() => (polling = undefined)));
    if (!destroyed) timer = setInterval(poll, COOKIE_POLL_MS);
  }

  async function saveThenFreeze(woken: AbortSignal): Promise<void> {
    await saver.saveCookies();
    await delay(STORAGE_COMMIT_MS, undefined, { signal: woken });
    await Promise.all([saver.saveCookies(), oneSnapshotAtATime(() => saver.saveStorage())]);
    woken.throwIfAborted();
    await (freezing = sidecar.suspend());
  }

  pollCookies();
  return {
    ...sidecar,
    // The save runs in the background, so that a wake never waits for it.
    suspend() {
      clearInterval(timer);
      suspension.abort();
      const { signal } = (suspension = new AbortController());
      saveThenFreeze(signal).catch(
        (error: unknown) => signal.aborted || report('A browser could not be frozen', error),
      );
      return Promise.resolve();
    },
    async resume() {
      suspension.abort();
      await freezing?.catch(ignore).then(() => sidecar.resume());
      freezing = undefined;
      pollCookies();
    },
    destroy() {
      suspension.abort();
      clearInterval(timer);
      return (destroyed ??= saver.close().then(() => sidecar.destroy()));
    },
  };
}
