import { ignore, untilAborted } from '../../../protocol/abort.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Isolation } from '../../../protocol/settings.ts';
import type { Sidecar } from '../sidecar/sidecar.ts';
import { filesIn, parseSnapshot } from '../sidecar/storage-files.ts';
import { CookieJar } from './cookie-jar.ts';
import type { OpenSignIns } from './vault.ts';

const STORAGE_NOT_KEPT = 'localStorage and IndexedDB could not be kept, so the earlier copy stays';

/** Copies one browser's cookies and storage into the vault. No method rejects: a failure goes to the host's log. */
export class SignInSaver {
  readonly jar: CookieJar;
  #savedCookies: string | undefined;
  #savedStamp = '';
  #isClosing = false;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly signIns: OpenSignIns,
    private readonly isolation: Isolation,
    private readonly report: Report,
  ) {
    this.jar = new CookieJar(sidecar.cdp);
    this.#savedCookies = signIns.cookies?.toString();
  }

  async saveCookies(): Promise<void> {
    // A browser that does not reply has crashed or hung, which the vm actor detects.
    const cookies = await this.#withTimeout(this.jar.read()).catch(ignore);
    if (cookies === undefined || cookies === this.#savedCookies) return;
    await this.signIns.save('cookies', Buffer.from(cookies)).then(
      () => (this.#savedCookies = cookies),
      (error: unknown) => this.report('Cookies could not be kept', error),
    );
  }

  /** Saves the storage that the running browser has written to its profile, if that has changed. */
  async saveStorage(): Promise<void> {
    try {
      if (!this.sidecar.storageSnapshot) return;
      const { stamp, pack } = parseSnapshot(await this.#withTimeout(this.sidecar.storageSnapshot(this.#savedStamp)));
      // A late snapshot must not replace the storage that the closing browser leaves.
      if (!pack || this.#isClosing) return;
      await this.signIns.save('storage', pack);
      this.#savedStamp = stamp;
    } catch (error) {
      if (!this.#isClosing) this.report(STORAGE_NOT_KEPT, error);
    }
  }

  /** Closes the browser gracefully, saves what it leaves, and releases the sign-ins to the next browser. */
  async close(): Promise<void> {
    this.#isClosing = true;
    try {
      await this.#withTimeout(this.sidecar.resume()).catch(ignore);
      await this.saveCookies();
      this.jar.closeBrowser();
      if (!this.sidecar.storageAtExit) return;
      const storage = await this.#withTimeout(this.sidecar.storageAtExit());
      filesIn(storage);
      await this.signIns.save('storage', storage);
    } catch (error) {
      this.report(STORAGE_NOT_KEPT, error);
    } finally {
      this.signIns.release();
    }
  }

  #withTimeout<Value>(work: Promise<Value>): Promise<Value> {
    return untilAborted(work, AbortSignal.timeout(this.isolation === 'vm' ? 45_000 : 8_000));
  }
}
