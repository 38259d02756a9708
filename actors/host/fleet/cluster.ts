// What a host keeps in the cluster: its journal, and its keys in the KV store.
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { NatsError, type KV, type NatsConnection } from 'nats';
import { messageOf, PortholeError, type Report } from '../../../protocol/errors.ts';
import { LEASE_BUCKET } from '../../../protocol/fleet.ts';
import { connectCluster } from '../../../protocol/transport/cluster.ts';
import type { Environment } from '../../../protocol/config/home.ts';
import type { Broker } from '../broker/broker.ts';
import { JetStreamStore } from '../../runtime/journal/jetstream.ts';
import type { KvStore } from './kv-store.ts';

const REPLICAS = 3;
const MAX_KV_STORE_BYTES = 64 * 2 ** 20;
/** Well under the lease's duration, so that one hung write does not lose the lease. */
const WRITE_TIMEOUT_MS = 1_500;
/** A cluster that has just started, or lost a node, needs some seconds to elect its leaders. */
const JOIN_TIMEOUT_MS = 30_000;
const NOT_FOUND = 10_059;
/** From 2.11, a cluster gives the second code to a write that meets another in flight. */
const WRONG_LAST_SEQUENCE = [10_071, 10_164];

export interface Cluster {
  nats: NatsConnection;
  kvStore: KvStore;
  /** This host's name, which is stable across restarts. */
  name: string;
}

const apiCodeOf = (error: unknown) => (error instanceof NatsError ? error.api_error?.err_code : undefined);

export async function joinCluster(
  home: string,
  env: Environment,
  report: Report,
): Promise<Broker & { cluster: Cluster }> {
  const nats = await connectCluster(env);
  const name = `${hostname().replace(/[^a-z\d-]/gi, '-')}-${createHash('sha256').update(home).digest('hex').slice(0, 6)}`;
  const replicas = replicasIn(env, nats);
  for (const deadline = Date.now() + JOIN_TIMEOUT_MS; ; await sleep(250)) {
    try {
      const kvStore = kvStoreIn(await openBucket(nats, replicas));
      const store = await JetStreamStore.open(nats, { isDurable: () => true, member: { name, replicas } });
      void store.restoreOnReconnect(nats, report);
      return { nats, store, cluster: { nats, kvStore, name }, stop: () => nats.close() };
    } catch (error) {
      if (nats.info?.jetstream && Date.now() < deadline && !/permissions/i.test(messageOf(error))) continue;
      await nats.close();
      const advice = `It needs JetStream on ${replicas} nodes (PORTHOLE_NATS_REPLICAS), and what "porthole fleet permissions" prints.`;
      throw new PortholeError('HOST_UNAVAILABLE', `This host cannot use the cluster (${messageOf(error)}). ${advice}`);
    }
  }
}

function replicasIn({ PORTHOLE_NATS_REPLICAS: typed }: Environment, nats: NatsConnection): number {
  if (!typed) return nats.info?.cluster ? REPLICAS : 1;
  if (/^[1-5]$/.test(typed)) return Number(typed);
  void nats.close();
  throw new PortholeError('INVALID_ARGUMENT', 'PORTHOLE_NATS_REPLICAS is out of range. Give a number from 1 to 5.');
}

export async function openBucket(nats: NatsConnection, replicas: number): Promise<KV> {
  const { streams } = await nats.jetstreamManager({ checkAPI: false });
  await streams.info(`KV_${LEASE_BUCKET}`).catch(async (error: unknown) => {
    if (apiCodeOf(error) !== NOT_FOUND) throw error;
    await nats.jetstream().views.kv(LEASE_BUCKET, { replicas, history: 1, max_bytes: MAX_KV_STORE_BYTES });
  });
  return nats.jetstream({ timeout: WRITE_TIMEOUT_MS }).views.kv(LEASE_BUCKET, { bindOnly: true });
}

export const kvStoreIn = (bucket: KV): KvStore => ({
  async read(key) {
    const entry = await bucket.get(key);
    return { value: entry?.string() ?? '', revision: entry?.revision ?? 0 };
  },
  compareAndSet: (key, value, revision) =>
    bucket.put(key, value, { previousSeq: revision }).catch((error: unknown) => {
      if (WRONG_LAST_SEQUENCE.includes(apiCodeOf(error) ?? 0)) return undefined;
      throw error;
    }),
});
