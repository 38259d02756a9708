// One suite for the simulator's bus, journal store and KV store, and for the real ones, so that the fakes cannot drift.
import { NatsError } from 'nats';
import { describe, expect, test } from 'vitest';
import { openBucket, kvStoreIn } from '../../actors/host/fleet/cluster.ts';
import { natsBus } from '../../protocol/transport/nats-bus.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { VirtualBus } from '../../sim/fakes/bus.ts';
import { MemoryStore } from '../../sim/fakes/store.ts';
import { VirtualKvStore } from '../../sim/fakes/kv-store.ts';
import { realBroker } from '../support/broker.ts';

async function real() {
  const { nats, store } = await realBroker();
  return { bus: natsBus(nats), store, kvStore: kvStoreIn(await openBucket(nats, 1)) };
}

const fake = () => ({
  bus: new VirtualBus(systemClock),
  store: new MemoryStore(),
  kvStore: new VirtualKvStore(systemClock).through(() => 'whole', systemClock),
});

function listen(bus, pattern) {
  const received = [];
  const stop = bus.subscribe(pattern, (message, subject) => received.push(`${subject} ${Buffer.from(message)}`));
  return { received, stop };
}

describe.each([
  ['NATS', real],
  ["the simulator's", fake],
])('%s', (_, open) => {
  test('bus delivers in order, later, to each subscription that matches', async () => {
    const { bus } = await open();
    const [exact, all] = [listen(bus, 'a.b'), listen(bus, 'a.>')];
    for (const [n, subject] of ['a.b', 'a', 'a.b.c', 'ab.b', 'a.b'].entries())
      bus.publish(subject, Buffer.from(`${n}`));

    expect(all.received).toEqual([]);
    await expect.poll(() => all.received).toEqual(['a.b 0', 'a.b.c 2', 'a.b 4']);
    await expect.poll(() => exact.received).toEqual(['a.b 0', 'a.b 4']);
  });

  test('bus keeps nothing for a later subscriber, and delivers nothing to a former one', async () => {
    const { bus } = await open();
    const former = listen(bus, 'a');
    bus.publish('a', Buffer.from('early'));
    former.stop();
    const later = listen(bus, 'a');
    bus.publish('a', Buffer.from('late'));

    await expect.poll(() => later.received).toEqual(['a late']);
    expect(former.received).toEqual([]);
  });

  test('store keeps each history in order, without being waited for', async () => {
    const { store } = await open();
    expect(await store.latest()).toEqual([]);
    for (const line of ['a1', 'b1', 'b2', 'a2']) void store.append(`vm.${line[0]}`, line, false);

    expect(await store.history('vm.a')).toEqual(['a1', 'a2']);
    expect(await store.latest()).toEqual(['b2', 'a2']);
  });

  test('KV store writes a key only at the revision that it has', async () => {
    const { kvStore } = await open();
    expect(await kvStore.read('a')).toEqual({ value: '', revision: 0 });
    const [won, lost] = await Promise.all([
      kvStore.compareAndSet('a', 'first', 0),
      kvStore.compareAndSet('a', 'second', 0),
    ]);
    await kvStore.compareAndSet('b', 'other', 0);
    expect([lost, await kvStore.read('a')]).toEqual([undefined, { value: 'first', revision: won }]);

    const emptied = await kvStore.compareAndSet('a', '', won);
    expect(emptied).toBeGreaterThan(won);
    expect(await kvStore.compareAndSet('a', 'late', won)).toBeUndefined();
    expect(await kvStore.read('a')).toEqual({ value: '', revision: emptied });
  });

  test('store cuts and drops one history, and leaves the others', async () => {
    const { store } = await open();
    for (const line of ['a1', 'b1', 'c1']) await store.append(`vm.${line[0]}`, line, false);
    await store.append('vm.a', 'checkpoint', true);
    await store.drop('vm.c');

    expect(await store.history('vm.a')).toEqual(['checkpoint']);
    expect(await store.latest()).toEqual(['b1', 'checkpoint']);
  });
});

test('a write that meets another in flight in a cluster has lost the race, and is no error', async () => {
  const refusal = Object.assign(new NatsError('wrong last sequence', '400'), { api_error: { err_code: 10_164 } });
  expect(await kvStoreIn({ put: () => Promise.reject(refusal) }).compareAndSet('a', 'late', 1)).toBeUndefined();
});
