import { homeIsTaken, startHost, type HostOptions } from '../../../actors/host/host.ts';
import { reporter } from '../../../actors/host/log.ts';
import { ignore } from '../../../protocol/abort.ts';
import { homeFolder } from '../../../protocol/config/home.ts';

export interface HostFlags extends Pick<HostOptions, 'capacity' | 'metrics'> {
  exitWhenIdle?: boolean;
}

/** Runs the host as this process, until it is stopped. */
export async function runHost({ exitWhenIdle = false, capacity, metrics }: HostFlags): Promise<void> {
  const home = homeFolder();
  // The shim that started it does not stay to listen.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', ignore);

  const host = await startHost({ home, capacity, metrics }, exitWhenIdle ? 'onDemand' : 'foreground');
  if (!host && exitWhenIdle) return;
  if (!host) throw homeIsTaken(home);

  const report = reporter(home);
  process.on('unhandledRejection', (error) => report('A failure was not handled', error));
  process.on('uncaughtException', (error) => {
    report('The host met an error that it cannot go on after', error);
    process.exitCode = 1;
    void host.close();
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => void host.close());

  console.log(`Porthole's host runs as pid ${process.pid}, for ${home}.`);
  if (host.metricsUrl) console.log(`It serves /healthz and /metrics at ${host.metricsUrl}`);
  await host.closed;
  process.exit();
}
