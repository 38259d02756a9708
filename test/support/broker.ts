import { mkdirSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { startBroker } from '../../actors/host/broker/broker.ts';
import { requireProgram } from '../../actors/adapters/programs/programs.ts';
import { runFolder } from '../../protocol/client/control-socket.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { scratchFolder } from './files.ts';

export const natsProgram = () =>
  requireProgram('nats-server', { cache: cacheFolder(), natsServer: process.env.PORTHOLE_NATS_SERVER });

/** A real nats-server with the journal's streams, until the test ends. */
export async function realBroker() {
  const home = scratchFolder();
  mkdirSync(runFolder(home));
  const broker = await startBroker({ home, program: natsProgram(), report() {}, onLost() {}, onRecordsLost() {} });
  onTestFinished(() => broker.stop());
  return broker;
}
