import { existsSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { NatsConnection } from 'nats';
import { untilAborted } from '../../../protocol/abort.ts';
import { runFolder } from '../../../protocol/client/control-socket.ts';
import { damagedJournalFolder, hasRoom, journalFolder } from '../../../protocol/config/journal-folder.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { JournalStatus } from '../../../protocol/status.ts';
import { connectNats } from '../../../protocol/transport/nats-bus.ts';
import { JetStreamStore, type StreamName } from '../../runtime/journal/jetstream.ts';
import { JournalRepair } from './journal-repair.ts';
import { NatsServer } from './nats-server.ts';

const RECONNECT_TIMEOUT_MS = 10_000;

/** The bus and the journal of a host. A fleet host uses the cluster's servers, and has none of the optional members. */
export interface Broker {
  server?: NatsServer;
  nats: NatsConnection;
  store: JetStreamStore;
  /** Replaces a server that has gone silent. `nats` and `store` keep working. */
  replace?: () => Promise<void>;
  /** Repairs the journal if it is damaged, and says where it is kept. */
  checkJournal?: () => Promise<JournalStatus>;
  stop(): Promise<void>;
}

interface BrokerOptions {
  report: Report;
  home: string;
  program: string;
  platform?: NodeJS.Platform;
  /** Called when the server has died and cannot be restarted. */
  onLost: () => void;
  /** Called when the records of living actors may have been lost, to a repair or a move into memory. */
  onRecordsLost: () => void;
}

export async function* readJournal(broker: Broker, stream: StreamName, follow?: AbortSignal): AsyncGenerator<string> {
  if (stream === 'lifecycle') await broker.checkJournal?.();
  yield* broker.store.read(stream, { follow });
}

/** A journal that will not open is set aside, and with no room on the disk the journal is kept in memory. */
export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const { home, report } = options;
  const journal = journalFolder(home);
  if (!hasRoom(home)) return start(options, undefined);
  try {
    return await start(options, journal);
  } catch (error) {
    report('The journal cannot be opened', error);
  }
  // The journal is known to be at fault only if the server starts without it.
  const inMemory = await start(options, undefined);
  if (!existsSync(journal)) return inMemory;
  await inMemory.stop();
  await rm(damagedJournalFolder(home), { recursive: true, force: true });
  renameSync(journal, damagedJournalFolder(home));
  return start(options, journal).catch(() => start(options, undefined));
}

async function start(
  { home, program, platform = process.platform, report, onLost, onRecordsLost }: BrokerOptions,
  storeFolder: string | undefined,
): Promise<Broker> {
  let nats: NatsConnection | undefined;
  const server = new NatsServer({
    program,
    platform,
    storeFolder,
    runFolder: runFolder(home),
    onRestart(error) {
      report(
        error ? 'nats-server ended, and cannot be started again' : 'nats-server ended, and was started again',
        error,
      );
      if (error) onLost();
    },
  });
  const stop = async () => {
    await nats?.close();
    await server.stop();
  };
  try {
    nats = await connectNats(await server.start());
    const store = await JetStreamStore.open(nats, { isDurable: () => server.isDurable, beforeWrite: leaveFullDisk });
    const repair = new JournalRepair(store, home, { report, onRecordsLost });
    void store.restoreOnReconnect(nats, report);
    let replacements = 0;
    let replacing: Promise<void> | undefined;

    function replace(): Promise<void> {
      if (replacing) return replacing;
      report('nats-server is silent, or its disk is full, so it is replaced', undefined);
      const restored = untilAborted(store.nextRestore(), AbortSignal.timeout(RECONNECT_TIMEOUT_MS));
      // A second silence, with room on the disk, is taken for a failing disk.
      server.replace({ keepsStore: hasRoom(home) && ++replacements === 1 });
      return (replacing = restored.finally(() => (replacing = undefined)));
    }

    /** Moves the journal into memory before a write can fail, which spares a call the wait for the watchdog. */
    function leaveFullDisk(): void {
      if (server.isDurable && !hasRoom(home))
        replace().then(onRecordsLost, (error: unknown) => report('The journal cannot be moved into memory', error));
    }
    return { server, nats, store, replace, checkJournal: () => repair.check(), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
