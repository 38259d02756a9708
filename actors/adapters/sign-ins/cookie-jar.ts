import type { Duplex } from 'node:stream';
import { z } from 'zod';
import { messageReader } from '../../../protocol/transport/cdp-framing.ts';
import { ignore } from '../../../protocol/abort.ts';

/** Far above any CDP message id that the page driver uses, so that each ignores the other's replies. */
const FIRST_ID = 2_000_000_000;

const reply = z.object({ id: z.number(), result: z.unknown().optional(), error: z.object({}).optional() });

/** The fields of `Storage.getCookies` that `Storage.setCookies` accepts. This is also the stored format. */
const cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  /** In seconds since 1970, or -1 for a session cookie. */
  expires: z.number(),
  secure: z.boolean(),
  httpOnly: z.boolean(),
  sameSite: z.string().optional(),
  priority: z.string().optional(),
  sourceScheme: z.string().optional(),
  sourcePort: z.number().optional(),
  partitionKey: z.unknown().optional(),
});
const jar = z.object({ cookies: z.array(cookie) });

/**
 * Reads and writes cookies over the CDP pipe, shared with the page driver. Chromium stores session cookies in no file.
 */
export class CookieJar {
  readonly #waiting = new Map<number, (answer: z.infer<typeof reply> | undefined) => void>();
  #nextId = FIRST_ID;

  constructor(private readonly cdp: Duplex) {
    const read = messageReader((message) => {
      const answer = this.#waiting.size > 0 ? reply.safeParse(message).data : undefined;
      if (answer) this.#waiting.get(answer.id)?.(answer);
    });
    // A pipe that is already in use may be in the middle of a message, so reading starts after the first delimiter.
    let isAligned = false;
    cdp.on('data', (chunk: Buffer) => {
      const start = isAligned ? 0 : chunk.indexOf(0) + 1;
      isAligned ||= start > 0;
      try {
        if (isAligned) read(chunk.subarray(start));
      } catch {
        cdp.destroy();
      }
    });
    const abandon = () => this.#waiting.forEach((settle) => settle(undefined));
    cdp.once('end', abandon).once('close', abandon);
    // This reply takes the place of the skipped message, if the pipe was idle.
    if (cdp.writable) cdp.write(`${JSON.stringify({ id: FIRST_ID, method: 'Browser.getVersion' })}\0`);
  }

  async read(): Promise<string> {
    return JSON.stringify(jar.parse(await this.#send('Storage.getCookies')));
  }

  /** Sets the saved cookies, and returns how many Chromium rejected. */
  async fill(saved: string): Promise<number> {
    const cookies = jar
      .parse(JSON.parse(saved))
      .cookies.filter(({ expires }) => expires < 0 || expires > Date.now() / 1000)
      .map(({ expires, ...rest }) => (expires < 0 ? rest : { ...rest, expires }));
    const set = (some: object[]) => this.#send('Storage.setCookies', { cookies: some }).catch(ignore);
    if (await set(cookies)) return 0;
    // Retry one by one, so that a cookie which a newer Chromium rejects does not lose all the others.
    const results = await Promise.all(cookies.map((one) => set([one])));
    return results.filter((result) => !result).length;
  }

  /**
   * Closes gracefully. Chromium writes storage lazily, so a profile packed after a kill would lack the latest sign-in.
   */
  closeBrowser(): void {
    this.#send('Browser.close').catch(ignore);
  }

  #send(method: string, params = {}): Promise<unknown> {
    const id = (this.#nextId += 1);
    return new Promise((resolve, reject) => {
      const settle = (answer: z.infer<typeof reply> | undefined) => {
        this.#waiting.delete(id);
        if (answer && !answer.error) resolve(answer.result);
        else reject(new Error(`${method} failed`));
      };
      if (!this.cdp.writable || !this.cdp.readable) return settle(undefined);
      this.#waiting.set(id, settle);
      this.cdp.write(`${JSON.stringify({ id, method, params })}\0`);
    });
  }
}
