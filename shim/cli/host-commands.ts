import { InvalidArgumentError, type Command } from 'commander';
import type { OpenOptions } from './commands/open.ts';
import type { HostFlags } from './commands/host.ts';
import type { SimOptions } from './commands/sim.ts';

const wholeNumber = (least: number) => (value: string) => {
  if (/^-?\d{1,15}$/.test(value) && Number(value) >= least) return Number(value);
  throw new InvalidArgumentError(least > 0 ? `Give a whole number, ${least} or more.` : 'Give a whole number.');
};

/** The commands that run the host, and look into it. */
export function addHostCommands(program: Command): void {
  program
    .command('open')
    .description("Watch and drive the workspace's browser, beside a timeline of what its agents do.")
    .argument('[url]', 'an address or a search to open in a tab')
    .option('--workspace <name>', 'whose browser to show (default: the project folder)')
    .option('--print', 'print the address of the app instead of opening a window')
    .action(async (url: string | undefined, options: OpenOptions) =>
      (await import('./commands/open.ts')).open(url, options),
    );

  program
    .command('status')
    .description("Show the host, and the state of each workspace's browser.")
    .option('--json', 'print it as JSON')
    .action(async (options: { json?: boolean }) => (await import('./commands/status.ts')).status(options));

  program
    .command('stop')
    .description('End the host and all that it started.')
    .action(async () => (await import('./commands/stop.ts')).stop());

  program
    .command('host')
    .description('Run the host in the foreground. With PORTHOLE_NATS_URL, it joins that fleet.')
    .option('--exit-when-idle', 'end when it has had no client and no browser for 30 s')
    .option('--metrics <address>', 'serve /healthz and /metrics at PORT, on loopback, or at HOST:PORT')
    .option('--capacity <n>', 'in a fleet: how many workspaces to take (default: maxBrowsers)', wholeNumber(1))
    .action(async (options: HostFlags) => (await import('./commands/host.ts')).runHost(options));

  program
    .command('journal')
    .description('Print the lifecycle events as JSON Lines.')
    .option('-f, --follow', 'go on printing new events')
    .option('--activity', "print the living browsers' calls instead")
    .action(async (options: { follow?: boolean; activity?: boolean }) =>
      (await import('./commands/journal.ts')).exportJournal(options),
    );

  program
    .command('replay')
    .description('Fold a journal back into the state of each actor, performing no effect.')
    .argument('<file>', 'what "porthole journal" printed, or - for standard input')
    .option('--json', 'print each state with its context, as JSON')
    .action(async (file: string, options: { json?: boolean }) =>
      (await import('./commands/replay.ts')).replay(file, options),
    );

  program
    .command('sim')
    .description('Check the lifecycle rules on random scenarios, with the real actors on a virtual clock.')
    .option('--seed <n>', 'one seed gives one result (default: random)', wholeNumber(-Infinity))
    .option('--runs <n>', 'how many scenarios', wholeNumber(1), 200)
    .option('--path <path>', 'go straight to the scenario of an earlier failure')
    .option('--json', 'print only the summary on standard output')
    .action(async (options: SimOptions) => {
      if (!(await (await import('./commands/sim.ts')).sim(options))) process.exitCode = 1;
    });
}
