import manifest from '../../package.json' with { type: 'json' };
import { admissionReply, PROTOCOL, stopReply, type ControlRequest, type Greeting } from '../control-messages.ts';
import { errorCode, messageOf, PortholeError } from '../errors.ts';
import type { JoinRequest } from '../requests.ts';
import type { Connection } from './agent-session.ts';
import { ControlClient } from './control-client.ts';
import { dialControlSocket } from './control-socket.ts';
import type { Environment } from '../config/home.ts';
import { connectNats, natsBus } from '../transport/nats-bus.ts';
import { ownCommand } from '../config/own-command.ts';
import { refuseIfSandboxed } from './shell-sandbox.ts';
import { dialOrStart } from './start-host.ts';

/** A host can be shutting down just as a client connects. */
const MAX_ATTEMPTS = 4;

/** Checks for equality first, because the first `localeCompare` takes 10 ms. */
const precedesOurs = (version: string) =>
  version !== manifest.version && version.localeCompare(manifest.version, 'en', { numeric: true }) < 0;

const isOlder = ({ protocol, version }: Greeting) =>
  protocol < PROTOCOL || (protocol === PROTOCOL && precedesOurs(version));

export function requireSameProtocol({ protocol, version, pid, embedded }: Greeting): void {
  if (protocol === PROTOCOL) return;
  const ages = `The running host (pid ${pid}) is Porthole ${version}, which is too ${protocol < PROTOCOL ? 'old' : 'new'} for this one (${manifest.version}).`;
  const advice =
    protocol > PROTOCOL
      ? 'Upgrade this one.'
      : embedded
        ? 'Upgrade the app that runs it.'
        : `When its browsers may close, run: ${ownCommand('stop')}`;
  throw new PortholeError('HOST_UNAVAILABLE', `${ages} ${advice}`);
}

const olderHostNotice = ({ version, embedded }: Greeting) =>
  `Note: the running host is Porthole ${version}, older than this server (${manifest.version}), and is in use, so its code runs these calls. ${
    embedded
      ? 'It changes when its app is upgraded.'
      : `When its browsers may close, the person can run: ${ownCommand('stop')}`
  }`;

function startFailure(stderr: string): PortholeError {
  const [, word, rest = ''] = /^([A-Z_]+): (.*)$/ms.exec(stderr) ?? [];
  const code = errorCode.safeParse(word).data;
  if (code) return new PortholeError(code, rest);
  const why = stderr.replace(/^porthole: |\.$/g, '') || 'it gave no reason';
  return new PortholeError(
    'HOST_UNAVAILABLE',
    `The host did not start: ${why}. To see what to fix, run: ${ownCommand('doctor')}`,
  );
}

/** Asks this home's host, starting one if none runs. An older host that nobody is using is replaced first. */
export async function askHost(
  home: string,
  env: Environment,
  request: ControlRequest,
): Promise<{ control: ControlClient; answer: unknown }> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt += 1) {
    const socket = await dialOrStart(home, env).catch(messageOf);
    if (typeof socket === 'string') await refuseIfSandboxed(home, env);
    if (typeof socket === 'string' && socket) throw startFailure(socket);
    const control = typeof socket === 'string' ? undefined : await ControlClient.over(socket);
    if (!control) continue;
    try {
      if (
        isOlder(control.host) &&
        stopReply.safeParse(await control.ask({ type: 'stop', ifIdle: true })).data?.stopping
      ) {
        await control.nextAnswer(10_000);
        continue;
      }
      requireSameProtocol(control.host);
      const answer = await control.ask(request);
      if (answer !== undefined) return { control, answer };
    } catch (error) {
      control.close();
      throw error;
    }
  }
  throw startFailure('it keeps ending');
}

/** Joins this home's host, starting one if none runs. */
export async function connectAgent(home: string, env: Environment, request: JoinRequest): Promise<Connection> {
  const { control, answer } = await askHost(home, env, { type: 'agent', introduction: request });
  return joinBus(control, answer).catch(async (error: unknown) => {
    // A sandbox that lets the control socket through may still have a loopback of its own.
    await refuseIfSandboxed(home, env);
    throw error;
  });
}

const appIsAway = (problem: string, advice: string) =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `This agent's browser belongs to an app, ${problem}, so nothing was done. Ask the person to ${advice}, then call again.`,
  );

/** Joins the host inside an app. No other host has that app's rules, so none is started or joined in its place. */
export async function connectEmbeddedAgent(home: string, request: JoinRequest): Promise<Connection> {
  const control = await ControlClient.over(await dialControlSocket(home));
  try {
    if (control && !control.host.embedded) {
      const advice = `run "${ownCommand('stop')}" with PORTHOLE_HOME set to ${home}, and start the app`;
      throw appIsAway("and a host without that app's rules runs in its place", advice);
    }
    if (control) requireSameProtocol(control.host);
    const answer = await control?.ask({ type: 'agent', introduction: request });
    if (!control || answer === undefined) throw appIsAway('which is not running', 'start the app');
    return await joinBus(control, answer);
  } catch (error) {
    control?.close();
    throw error;
  }
}

/** The control socket issues a credential for the agent's one workspace, with which the agent joins the bus. */
async function joinBus(control: ControlClient, answer: unknown): Promise<Connection> {
  const { credential, workspace, client } = admissionReply.parse(answer);
  const hostGone = new AbortController();
  void control.closed.then(() => hostGone.abort());
  const nats = await connectNats(credential, hostGone.signal).catch((error: unknown) => {
    control.close();
    throw new PortholeError(
      'HOST_UNAVAILABLE',
      `The host's bus cannot be reached (${messageOf(error)}), and nothing was done. Call again.`,
    );
  });
  void control.closed.then(() => nats.close());
  return {
    bus: natsBus(nats),
    workspace,
    client,
    notice: isOlder(control.host) ? olderHostNotice(control.host) : undefined,
    closed: control.closed,
    isAlive: async () => (await control.ask({ type: 'ping' })) !== undefined,
    close: () => control.close(),
  };
}
