import { BoundedMap } from '../../protocol/bounded-map.ts';
import { quote } from '../../protocol/quote.ts';
import type { Lease } from '../vm/vm.ts';

const MAX_SESSIONS = 100;
const MAX_NAMED = 10;
const MAX_NAME_CHARS = 200;

/** The downloads that went with a browser, until each session is told. Their names are page data, so they are not journaled. */
export class LostDownloads {
  readonly #names = new BoundedMap<string, string[]>(MAX_SESSIONS);

  /** Call this as the browser goes, with the sessions that have used it. */
  record({ browser, pages }: Lease, sessions: string[]): void {
    const { redactor } = browser.secrets;
    for (const session of sessions) {
      const names = pages.uncollectedDownloads?.(session).map((name) => redactor.report(name)) ?? [];
      if (names.length > 0) this.#names.set(session, names);
    }
  }

  takeNotice(session: string): string | undefined {
    const names = this.#names.get(session);
    if (!names) return undefined;
    this.#names.delete(session);
    const named = names.slice(-MAX_NAMED).map((name) => quote(name, MAX_NAME_CHARS));
    const more = names.length > MAX_NAMED ? `, and ${names.length - MAX_NAMED} more` : '';
    return `Note: these downloads went with the last browser before you collected them: ${named.join(', ')}${more}. The actions that began them did happen, so look for the files on the site before you repeat one.`;
  }
}
