import { cp, rm } from 'node:fs/promises';
import { parseRecord } from '../../../machines/replay.ts';
import { ignore, untilAborted } from '../../../protocol/abort.ts';
import { damagedJournalFolder, damagedJournalIn, journalFolder } from '../../../protocol/config/journal-folder.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { JournalStatus } from '../../../protocol/status.ts';
import { DamagedStreamError, type JetStreamStore, type StoredLine } from '../../runtime/journal/jetstream.ts';

/** A long journal is still being read after this, and its status is given without waiting. */
const CHECK_TIMEOUT_MS = 10_000;

interface Hooks {
  report: Report;
  onRecordsLost: () => void;
}

/**
 * Finds damage in the journal's files, which nats-server opens without complaint. That takes a read of the whole stream, so
 * it is done once for each host, when the journal or its status is first asked for.
 */
export class JournalRepair {
  #checked: Promise<void> | undefined;

  constructor(
    private readonly store: JetStreamStore,
    private readonly home: string,
    private readonly hooks: Hooks,
  ) {}

  async check(): Promise<JournalStatus> {
    this.#checked ??= this.#repairIfDamaged().catch((error: unknown) => {
      this.#checked = undefined;
      this.hooks.report('The journal cannot be checked', error);
    });
    await untilAborted(this.#checked, AbortSignal.timeout(CHECK_TIMEOUT_MS)).catch(ignore);
    return { storage: this.store.isDurable ? 'disk' : 'memory', damaged: damagedJournalIn(this.home) };
  }

  async #repairIfDamaged(): Promise<void> {
    if (!this.store.isDurable || (await this.#scan(ignore))) return;
    this.hooks.report('The journal is damaged, and is set aside', undefined);
    await this.store.rewrite(async () => {
      // Only this scan holds appends back. The first may have missed later lines, which the rewrite would delete.
      const readable: StoredLine[] = [];
      await this.#scan((stored) => readable.push(stored));
      await rm(damagedJournalFolder(this.home), { recursive: true, force: true });
      await cp(journalFolder(this.home), damagedJournalFolder(this.home), { recursive: true });
      return readable;
    });
    this.hooks.onRecordsLost();
  }

  /** Passes each readable line to `keep`. Returns whether that was all of them. */
  async #scan(keep: (stored: StoredLine) => void): Promise<boolean> {
    let isWhole = true;
    try {
      for await (const line of this.store.read('lifecycle')) {
        const actor = actorOf(line);
        if (actor) keep({ actor, line });
        else isWhole = false;
      }
    } catch (error) {
      if (error instanceof DamagedStreamError) return false;
      throw error;
    }
    return isWhole;
  }
}

function actorOf(line: string): string | undefined {
  try {
    return parseRecord(line).actor;
  } catch {
    return undefined;
  }
}
