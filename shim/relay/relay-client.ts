// The relay's client, which runs on the desktop. It tunnels each remote agent to the host, and parses none of their
// traffic.
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '../../package.json' with { type: 'json' };
import { ignore } from '../../protocol/abort.ts';
import { PROTOCOL } from '../../protocol/control-messages.ts';
import { messageOf, PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { TunnelRequest } from '../../protocol/remote.ts';
import { relayGreeting, type RelayGreeting } from '../../protocol/relay.ts';
import { tunnelToHost } from '../../protocol/client/tunnel.ts';
import { takeFirstLine } from '../../protocol/transport/framing.ts';
import { Mux, splice, type Channel } from '../../protocol/transport/mux.ts';
import { MAX_RELAYED_AGENTS } from './relay-server.ts';

/** Long enough for the person to answer `ssh`. */
const GREETING_TIMEOUT_MS = 120_000;
/** A remote shell's start-up files may print something first. */
const MAX_LINES_BEFORE_GREETING = 200;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 15_000;

export interface RelayClientOptions {
  home: string;
  tunnel: Omit<TunnelRequest, 'type'>;
  /** Rejects with a `PortholeError` if retrying cannot help. */
  dial(): Promise<Duplex> | Duplex;
  log(message: string): void;
}

/**
 * Shares this home's browsers for as long as the process runs. Reconnects with backoff, and rejects only if retrying
 * cannot help.
 */
export async function runRelayClient(options: RelayClientOptions): Promise<never> {
  for (let backoffMs = FIRST_BACKOFF_MS; ; backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS)) {
    const began = Date.now();
    const message = await serveOnce(options).then(
      (reason) => `Disconnected: ${reason}`,
      (error: unknown) => {
        if (error instanceof PortholeError) throw error;
        return `Cannot connect: ${messageOf(error)}`;
      },
    );
    if (Date.now() - began > MAX_BACKOFF_MS) backoffMs = FIRST_BACKOFF_MS;
    options.log(`${message.replace(/\.$/, '')}. Trying again in ${backoffMs / 1000} s.`);
    await sleep(backoffMs);
  }
}

async function serveOnce(options: RelayClientOptions): Promise<string> {
  const stream = (await options.dial()).on('error', ignore);
  const { protocol, version, isTaken } = await readGreeting(stream);
  const versions = `The remote machine has Porthole ${version}, and this one has ${manifest.version}`;
  if (protocol !== PROTOCOL || isTaken) stream.destroy();
  if (protocol !== PROTOCOL) {
    const older = protocol < PROTOCOL ? 'the remote machine' : 'this one';
    throw new PortholeError('HOST_UNAVAILABLE', `${versions}, and they cannot work together. Upgrade ${older}.`);
  }
  if (isTaken) throw new Error('another relay serves that machine, or it has not yet noticed that this one left');
  if (version !== manifest.version) options.log(`${versions}. They work together, but the tools may differ.`);
  options.log('Connected. Agents there can now use: porthole mcp --browser desktop');

  let agents = 0;
  const mux = new Mux(stream, {
    heartbeat: true,
    onChannel(_, agent) {
      if (agents >= MAX_RELAYED_AGENTS) return void agent.destroy();
      agents += 1;
      agent.once('close', () => (agents -= 1));
      tunnelToHost(options.home, process.env, options.tunnel).then(
        (host) => splice(agent, host),
        (error: unknown) => refuse(agent, toPortholeError(error), options),
      );
    },
  });
  return mux.closed;
}

async function readGreeting(stream: Duplex): Promise<RelayGreeting> {
  const giveUp = (why: string) => stream.destroy(new Error(why));
  const timeout = setTimeout(() => giveUp('the other end does not answer'), GREETING_TIMEOUT_MS);
  try {
    for (let lines = 0; lines < MAX_LINES_BEFORE_GREETING && !stream.destroyed; lines += 1) {
      const line = takeFirstLine(stream, (json) => relayGreeting.safeParse(json));
      stream.resume();
      const greeting = (await line)?.data;
      if (greeting) return greeting;
    }
    giveUp('the other end is not "porthole relay --stdio"');
    throw stream.errored ?? new Error('the connection closed');
  } finally {
    clearTimeout(timeout);
  }
}

/** Refuses the agent on the host's behalf. The real error may name this machine's files, so it is only logged here. */
function refuse(agent: Channel, error: PortholeError, options: RelayClientOptions): void {
  options.log(error.toString());
  const problem = {
    code: error.code,
    message: "The desktop's host does not start. Ask the person to look at their relay.",
  };
  new Mux(agent, { heartbeat: true, onChannel: (_, session) => session.accept({ problem }) });
}
