import { existsSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import type { NatsConnection } from 'nats';
import { runFolder } from '../../../protocol/client/control-socket.ts';
import { connectNats } from '../../../protocol/transport/nats-bus.ts';
import { JetStreamStore } from '../../runtime/journal/jetstream.ts';
import type { Report } from '../../../protocol/errors.ts';
import { NatsServer } from './nats-server.ts';

const MIN_FREE_BYTES = 16 * 2 ** 20;

/** The bus and the journal of a host. */
export interface Broker {
  /** Undefined on a fleet host, which uses the cluster's servers. */
  server?: NatsServer;
  nats: NatsConnection;
  store: JetStreamStore;
  stop(): Promise<void>;
}

interface BrokerOptions {
  report: Report;
  home: string;
  program: string;
  /** Called when the server has died and cannot be restarted. */
  onLost: () => void;
}

/** A journal that will not open is set aside, and with no room on the disk the journal is kept in memory. */
export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const { home, report } = options;
  const journal = join(home, 'journal');
  const { bavail, bsize } = statfsSync(home);
  const hasRoom = bavail * bsize >= MIN_FREE_BYTES;
  try {
    return await start(options, journal);
  } catch (error) {
    report('The journal cannot be opened', error);
  }
  // The journal is known to be at fault only if the server starts without it.
  const inMemory = await start(options, undefined);
  if (!hasRoom || !existsSync(journal)) return inMemory;
  await inMemory.stop();
  rmSync(`${journal}.damaged`, { recursive: true, force: true });
  renameSync(journal, `${journal}.damaged`);
  return start(options, journal).catch(() => start(options, undefined));
}

async function start(
  { home, program, report, onLost }: BrokerOptions,
  storeFolder: string | undefined,
): Promise<Broker> {
  let nats: NatsConnection | undefined;
  const server = new NatsServer({
    program,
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
    const store = await JetStreamStore.open(nats, { durable: storeFolder !== undefined });
    void store.restoreOnReconnect(nats, report);
    return { server, nats, store, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
