import { resolve } from 'node:path';
import { z } from 'zod';
import { ignore, onAbort } from '../../protocol/abort.ts';
import { checkNames } from '../../protocol/check-options.ts';
import { journalReply, type ControlRequest, valueReply } from '../../protocol/control-messages.ts';
import type { HostConnection, HostEvent } from '../../protocol/embedding.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { hostApi } from '../../protocol/host-api.ts';
import { hostStatus } from '../../protocol/status.ts';
import { ControlClient } from '../../protocol/client/control-client.ts';
import { dialControlSocket } from '../../protocol/client/control-socket.ts';
import { askHost } from '../../protocol/client/find-host.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import type { HostOptions } from './host-options.ts';

const eventReply = z.object({ event: z.custom<HostEvent>().optional() });

const hostGone = () =>
  new PortholeError('HOST_UNAVAILABLE', 'This connection to the host has closed. Call connectHost again.');

/** Connects to the host of a home, starting one if none runs. That host stays for as long as the connection does. */
export async function connectHost(options: Pick<HostOptions, 'home' | 'env'> = {}): Promise<HostConnection> {
  checkNames(options, ['home', 'env'], 'an option', 'connectHost');
  const { env = process.env } = options;
  const home = options.home ? resolve(options.home) : homeFolder(env);
  if (env.PORTHOLE_NATS_URL) return (await import('./fleet/connect.ts')).connectFleet(home, env);
  const { control } = await askHost(home, env, { type: 'hostApp' });
  const ended = new AbortController();
  const closed = control.closed.then(() => ended.abort());

  async function ask(request: ControlRequest): Promise<unknown> {
    const answer = await control.ask(request);
    if (answer === undefined) throw hostGone();
    return answer;
  }

  /** Each stream needs its own connection, because a connection's replies arrive in order. */
  async function* stream(request: ControlRequest, signal: AbortSignal | undefined): AsyncGenerator {
    const own = ended.signal.aborted ? undefined : await ControlClient.over(await dialControlSocket(home));
    if (!own) throw hostGone();
    const stops = [ended.signal, signal].map((each) => onAbort(each, () => own.close()));
    try {
      await own.ask(request);
      for (let answer; (answer = await own.nextAnswer()) !== undefined;) yield answer;
    } finally {
      for (const stop of stops) stop();
      own.close();
    }
  }

  async function listen(listener: (event: HostEvent) => void, signal: AbortSignal): Promise<void> {
    for await (const answer of stream({ type: 'events' }, signal)) {
      const { event } = eventReply.parse(answer);
      if (event) listener(event);
    }
  }

  return {
    ...hostApi({
      ask: async (request) => valueReply.parse(await ask({ type: 'embedding', request })).value,
      // The stream fails when the host exits, which `closed` already reports.
      listen: (listener, signal) => void listen(listener, signal).catch(ignore),
    }),
    home,
    closed,
    close() {
      control.close();
      return closed;
    },
    status: async () => hostStatus.parse(await ask({ type: 'status' })),
    async *journal({ follow } = {}) {
      for await (const answer of stream({ type: 'journal', stream: 'lifecycle', follow: Boolean(follow) }, follow)) {
        const { line } = journalReply.parse(answer);
        if (line === undefined) return;
        yield line;
      }
      if (!follow) throw hostGone();
    },
  };
}
