import { randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { stateOf } from '../../machines/replay.ts';
import { ignore } from '../../protocol/abort.ts';
import type { ControlRequest, ShellCall } from '../../protocol/control-messages.ts';
import type { Host } from '../../protocol/embedding.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { hostApi } from '../../protocol/host-api.ts';
import type { TunnelRequest } from '../../protocol/remote.ts';
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import { settings as settingsSchema } from '../../protocol/settings.ts';
import { DEFAULT_TIMINGS } from '../../protocol/timings.ts';
import { cacheFolder, homeFolder } from '../../protocol/config/home.ts';
import { natsBus } from '../../protocol/transport/nats-bus.ts';
import { ownCommand } from '../../protocol/config/own-command.ts';
import { LiveSettings } from '../../protocol/config/live-settings.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import type { BridgeHooks } from '../adapters/extension/bridge.ts';
import { lazyOwnBrowser } from '../adapters/extension/own-browser.ts';
import { lazyInstaller } from '../adapters/installer/installer.ts';
import type { Member } from './fleet/member.ts';
import { LazyGateway } from './gateway/lazy-gateway.ts';
import type { GatewayDeps } from './gateway/gateway-deps.ts';
import { requireProgram } from '../adapters/programs/programs.ts';
import { machineDelegation } from '../adapters/model/machine-delegation.ts';
import { localDialer } from '../../protocol/transport/dialer.ts';
import { outboundOf } from '../adapters/egress/outbound.ts';
import { machineSidecars } from '../adapters/sidecar/machine/machine-sidecars.ts';
import { isProxyPort } from '../adapters/sidecar/process.ts';
import { withKeptSignIns } from '../adapters/sign-ins/index.ts';
import { handlePersonCommand } from '../workspace/person-commands.ts';
import type { Cluster } from './fleet/cluster.ts';
import { readJournal, startBroker, type Broker } from './broker/broker.ts';
import { Supervisor } from './supervisor/supervisor.ts';
import { handleControlRequest } from './control-requests.ts';
import { openControlServer, type ControlConnection } from './control-server.ts';
import { RemoteAgents, type Authorizer } from './remote/remote-agents.ts';
import { workspaceOfGuest } from './remote/guest-registry.ts';
import { GuestSockets } from './remote/guest-sockets.ts';
import { relayed } from './remote/relayed.ts';
import { checkHostOptions, type HostOptions } from './host-options.ts';
import { reporter } from './log.ts';
import type { Monitoring } from './monitoring.ts';
import { serveShellCall } from './shell-calls.ts';
import { statusOf } from './supervisor/status.ts';

/** `embedded` is in a host app; `foreground` is `porthole host`; `onDemand` was started by a shim, and goes when idle. */
type HostKind = 'embedded' | 'foreground' | 'onDemand';

const newId = (prefix: string, length: number) =>
  prefix + Array.from({ length }, () => randomInt(36).toString(36)).join('');

export const homeIsTaken = (home: string): PortholeError =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `A host already runs for ${home}. Choose another PORTHOLE_HOME, or end it with: ${ownCommand('stop')}`,
  );

/** Connects the extension's side panel to the workspace of the person's own browser. */
function bridgeHooks(supervisor: Supervisor): BridgeHooks {
  const { runs, browsers, runtime } = supervisor;
  const workspace = supervisor.workspace(OWN_BROWSER);
  return {
    board: () => runs.boardOf(workspace),
    watchBoard: (listener) => runs.changes.watch((id) => (id === workspace.id ? listener() : undefined)),
    onCommand: (command) => handlePersonCommand(workspace, command),
    pagesOf: (browser) => browsers.get(browser)?.started,
    report: runtime.report,
  };
}

/** Returns undefined if the home has a host already. */
export async function startHost(options: HostOptions, kind: HostKind): Promise<Host | undefined> {
  const { env = process.env, dialer = () => localDialer } = options;
  const home = options.home ? resolve(options.home) : homeFolder(env);
  const report = reporter(home);
  const saved = new LiveSettings(home, report);
  const settings = settingsSchema.parse({ ...saved.read(env), ...options.settings });
  const settingsFor = (workspace: string) => ({ ...saved.read(env, workspace), ...options.settings });
  const places = { ...settings, cache: cacheFolder(env) };
  const program = env.PORTHOLE_NATS_URL ? undefined : requireProgram('nats-server', places);
  const outbound = outboundOf(env, settings);
  const { sidecars, signIns } = withKeptSignIns(machineSidecars(places, outbound.extraRoots), { home, env, report });
  const bridge = { home, port: settings.bridgePort, path: settings.bridgePath };
  const ownBrowser = lazyOwnBrowser(bridge, async () => bridgeHooks((await started).supervisor));
  const remoteAgents = new RemoteAgents(settingsFor);
  const guestSockets = new GuestSockets(home, (socket) => tunnel({}, socket), report);

  const gatewayDeps = async (): Promise<GatewayDeps> => {
    const { supervisor, broker } = await started;
    return {
      supervisor,
      home,
      isEmbedded: kind === 'embedded',
      activity: (follow) => broker.store.read('activity', { follow }),
    };
  };
  const gateway = new LazyGateway(gatewayDeps);
  let member: Member | undefined;
  let monitoring: Monitoring | undefined;
  let stopWatchingSettings: (() => void) | undefined;

  let closing: Promise<void> | undefined;
  /** A shim whose ping gets no answer sends its call to the next host instead. */
  let takesCalls = true;
  let noteClosed: () => void;
  const closed = new Promise<void>((done) => (noteClosed = done));
  const close = () => (closing ??= stop().finally(noteClosed));

  const onRecordsLost = () => void started.then(({ supervisor }) => supervisor.runtime.journal.checkpointAll(), ignore);

  async function start(): Promise<{ broker: Broker; supervisor: Supervisor }> {
    // Probe for the isolation that works while the bus starts.
    sidecars.resolve(settings.isolation).catch(ignore);
    const broker: Broker & { cluster?: Cluster } = program
      ? await startBroker({ home, program, report, onLost: () => void close(), onRecordsLost })
      : await (await import('./fleet/cluster.ts')).joinCluster(home, env, report);
    const { suspendMs, destroyMs, pickMs } = settings;
    const supervisor = await Supervisor.start({
      clock: systemClock,
      newId,
      bus: natsBus(broker.nats),
      replaceBus: broker.replace,
      store: broker.store,
      sidecars,
      // The driver's code loads while the first browser starts.
      driver: {
        connect: async (...given) =>
          (await import('../adapters/page/browser/cdp-driver.ts')).cdpDriver.connect(...given),
      },
      delegation: machineDelegation(home, saved, outbound),
      ownBrowser,
      networkRulesFor: (workspace) => ({
        dialer: remoteAgents.dialerFor(workspace, dialer(workspace)),
        lists: () => settingsFor(workspace),
        upstreamFor: outbound.upstreamFor,
        extraRoots: outbound.extraRoots,
        isOwnPort: (port) =>
          isProxyPort(port) || [broker.server?.port, ...gateway.ports, monitoring?.port, bridge.port].includes(port),
      }),
      installer: lazyInstaller(places),
      timings: { ...DEFAULT_TIMINGS, suspendMs, destroyMs, pickMs, ...options.timings },
      settings,
      settingsFor,
      settingsProblem: () => saved.problem,
      report,
      keepsSignIns: (workspace) => settingsFor(workspace).keepSignedIn,
      signIns,
      onUnneeded: () => void (kind === 'onDemand' && close()),
      onBroken: () => void close(),
    });
    stopWatchingSettings = saved.watch(() => supervisor.workspaces.forEach(({ profile }) => profile.followSetting()));
    await guestSockets.open();
    // An on-demand host exits when idle, so it must not take workspaces for the fleet.
    if (broker.cluster && kind !== 'onDemand') {
      member = new (await import('./fleet/member.ts')).Member({
        cluster: broker.cluster,
        supervisor,
        capacity: options.capacity ?? settings.maxBrowsers,
        serveAgent: (stream, authorizer) => remoteAgents.serve(stream, supervisor, authorizer),
        gatewayDeps,
        onDrained: () => void close(),
      });
    }
    return { broker, supervisor };
  }

  async function stop(): Promise<void> {
    const running = await started.catch(ignore);
    stopWatchingSettings?.();
    await gateway.close();
    guestSockets.close();
    // Stop the actors before the agents are disconnected, so that the next host can tell them what they lost.
    takesCalls = false;
    const stopping = running?.supervisor.stop();
    remoteAgents.close();
    monitoring?.close();
    await Promise.all([member?.close(), stopping]);
    await ownBrowser.close();
    await running?.supervisor.runtime.journal.flushed();
    await running?.broker.stop();
    control?.close();
  }

  function tunnel({ vouchedAs, browser }: Omit<TunnelRequest, 'type'>, stream: Duplex): void {
    const authorizer = (supervisor: Supervisor): Authorizer =>
      vouchedAs === undefined
        ? { workspaceFor: (hello) => workspaceOfGuest(home, hello) }
        : { ...relayed(vouchedAs, supervisor), browser };
    const hangUp = () => void stream.destroy();
    stream.on('error', hangUp);
    started.then(
      ({ supervisor }) => (closing ? hangUp() : remoteAgents.serve(stream, supervisor, authorizer(supervisor))),
      hangUp,
    );
  }

  function takeOver(request: TunnelRequest | ShellCall, stream: Duplex): void {
    if (request.type === 'carry') return tunnel(request, stream);
    started
      .then(({ broker, supervisor }) =>
        closing || !broker.server
          ? stream.destroy()
          : serveShellCall(request, stream, {
              home,
              supervisor,
              bus: natsBus(broker.nats),
              isEmbedded: kind === 'embedded',
            }),
      )
      .catch(() => stream.destroy());
  }

  async function answer(request: ControlRequest, connection: ControlConnection): Promise<object> {
    if (request.type === 'ping') {
      started.then(({ supervisor }) => supervisor.checkBus(), ignore);
      return takesCalls ? {} : closed.then(() => ({}));
    }
    const { broker, supervisor } = await started;
    if (request.type === 'stop') {
      const stopping = !request.ifIdle || (kind === 'onDemand' && supervisor.isUnneeded);
      if (stopping) setImmediate(() => void close());
      return { stopping };
    }
    // A client that arrives now sees the socket close, and starts the next host.
    if (closing) return closed.then(() => ({}));
    return handleControlRequest(request, connection, {
      broker,
      supervisor,
      gateway,
      member,
      isEmbedded: kind === 'embedded',
      reviewPairingKey: () => ownBrowser.reviewKey(),
      reviewGuests() {
        remoteAgents.review();
        return guestSockets.open();
      },
    });
  }

  const opening = openControlServer(home, kind === 'embedded', answer, takeOver);
  const started = opening.then((opened) => (opened ? start() : Promise.reject(homeIsTaken(home))));
  started.catch(ignore);
  const control = await opening;
  if (!control) return undefined;
  const monitored = started.then(async (running) => {
    if (options.metrics)
      monitoring = await (await import('./monitoring.ts')).startMonitoring(options.metrics, running.supervisor, member);
    return running;
  });
  const { broker, supervisor } = await monitored.catch(async (error: unknown) => {
    await close();
    throw error;
  });

  return {
    ...hostApi({
      ask: (request) => gateway.ask(request),
      listen: (listener, signal) =>
        void gateway.listen(listener, signal).catch((error: unknown) => report('Events cannot be followed', error)),
    }),
    home,
    metricsUrl: monitoring?.url,
    closed,
    close,
    status: async () => statusOf(supervisor, await broker.checkJournal?.()),
    states: () =>
      Object.fromEntries([...supervisor.runtime.system.states()].map(([actor, state]) => [actor, stateOf(state)])),
    journal: ({ follow } = {}) => readJournal(broker, 'lifecycle', follow),
  };
}

/** Starts a host inside this process. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const host = await startHost(checkHostOptions(options), 'embedded');
  if (!host) throw homeIsTaken(options.home ?? homeFolder(options.env));
  return host;
}
