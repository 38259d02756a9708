// The desktop's end of a relay. It understands nothing that the remote's agents say: it hands each to the host.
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
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 15_000;

export interface Loan {
  home: string;
  terms: Omit<TunnelRequest, 'type'>;
  /** Rejects with a `PortholeError` for what trying again cannot mend. */
  dial(): Promise<Duplex> | Duplex;
  say(news: string): void;
}

/** Lends this home's browsers for as long as the process runs. It reconnects, and rejects only when that cannot help. */
export async function lend(loan: Loan): Promise<never> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    const began = Date.now();
    const news = await serveOnce(loan).then(
      (reason) => `Disconnected: ${reason}`,
      (error: unknown) => {
        if (error instanceof PortholeError) throw error;
        return `Cannot connect: ${messageOf(error)}`;
      },
    );
    if (Date.now() - began > MAX_PAUSE_MS) pauseMs = FIRST_PAUSE_MS;
    loan.say(`${news.replace(/\.$/, '')}. Trying again in ${pauseMs / 1000} s.`);
    await sleep(pauseMs);
  }
}

async function serveOnce(loan: Loan): Promise<string> {
  const stream = (await loan.dial()).on('error', ignore);
  const { protocol, version, isTaken } = await greetingOn(stream);
  const versions = `The remote machine has Porthole ${version}, and this one has ${manifest.version}`;
  if (protocol !== PROTOCOL || isTaken) stream.destroy();
  if (protocol !== PROTOCOL) {
    const older = protocol < PROTOCOL ? 'the remote machine' : 'this one';
    throw new PortholeError('HOST_UNAVAILABLE', `${versions}, and they cannot work together. Upgrade ${older}.`);
  }
  if (isTaken) throw new Error('another relay serves that machine, or it has not yet noticed that this one left');
  if (version !== manifest.version) loan.say(`${versions}. They work together, but the tools may differ.`);
  loan.say('Connected. Agents there can now use: porthole mcp --browser desktop');

  let agents = 0;
  const mux = new Mux(stream, {
    heartbeat: true,
    onChannel(_, agent) {
      if (agents >= MAX_RELAYED_AGENTS) return void agent.destroy();
      agents += 1;
      agent.once('close', () => (agents -= 1));
      tunnelToHost(loan.home, process.env, loan.terms).then(
        (host) => splice(agent, host),
        (error: unknown) => refuse(agent, toPortholeError(error), loan),
      );
    },
  });
  return mux.closed;
}

async function greetingOn(stream: Duplex): Promise<RelayGreeting> {
  const giveUp = (why: string) => stream.destroy(new Error(why));
  const patience = setTimeout(() => giveUp('the other end does not answer'), GREETING_TIMEOUT_MS);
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
    clearTimeout(patience);
  }
}

/** Answers the agent in the host's place. The reason may name this machine's files, so only the person is told it. */
function refuse(agent: Channel, error: PortholeError, loan: Loan): void {
  loan.say(error.toString());
  const problem = {
    code: error.code,
    message: "The desktop's host does not start. Ask the person to look at their relay.",
  };
  new Mux(agent, { heartbeat: true, onChannel: (_, session) => session.accept({ problem }) });
}
