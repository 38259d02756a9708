import type { Command } from 'commander';
import type { HostOptions } from '../../../actors/host/host-options.ts';
import { ignore } from '../../../protocol/abort.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { wholeNumber } from '../common/options.ts';

interface HostFlags extends Pick<HostOptions, 'capacity' | 'metrics'> {
  exitWhenIdle?: boolean;
}

export function hostCommand(program: Command): void {
  program
    .command('host')
    .summary('Run the host in the foreground, as a service does.')
    .description('Run the host in the foreground. With PORTHOLE_NATS_URL, join that fleet.')
    .option('--exit-when-idle', 'exit after 30 s with no client and no browser')
    .option('--metrics <address>', 'serve /healthz and /metrics at PORT (on loopback) or HOST:PORT')
    .option('--capacity <n>', 'in a fleet: the most workspaces to hold (default: maxBrowsers)', wholeNumber(1))
    .action(runHost);
}

/** Runs the host as this process, until it is stopped. */
async function runHost({ exitWhenIdle = false, capacity, metrics }: HostFlags): Promise<void> {
  const { homeIsTaken, startHost } = await import('../../../actors/host/host.ts');
  const { reporter } = await import('../../../actors/host/log.ts');
  const home = homeFolder();
  // The shim that spawned this host closes its pipes once the host is ready.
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
