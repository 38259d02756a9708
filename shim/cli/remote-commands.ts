import { Option, type Command } from 'commander';
import type { RelayOptions } from './commands/relay.ts';

/** The commands that join machines. */
export function addRemoteCommands(program: Command): void {
  program
    .command('relay')
    .description("Lend this desktop's browsers to the agents of another machine.")
    .argument('[address]', 'ssh://[USER@]HOST[:PORT], or wss://HOST[:PORT]')
    .option('--exec <command>', 'instead of an address: a shell line that runs "porthole relay --stdio" there')
    .option('--name <name>', "what to call that machine in its workspaces' names")
    .addOption(new Option('--lend <which>', 'the browser to lend').choices(['sidecar', 'mine']).default('sidecar'))
    .option('--remote-command <command>', 'for ssh: how to run Porthole there (default: porthole)')
    .option('--token-file <file>', "for wss: the remote's token (default: PORTHOLE_RELAY_TOKEN)")
    .option('--ca <file>', "for wss: the certificate that vouches for the remote's")
    .optionsGroup('On the remote machine:')
    .option('--stdio', 'serve a desktop on standard input and output')
    .option('--listen <address>', 'wait for a desktop at PORT, on loopback, or at HOST:PORT')
    .option('--cert <file>', "the listener's certificate, which it needs off loopback")
    .option('--key <file>', "that certificate's key")
    .action(async (address: string | undefined, options: RelayOptions) =>
      (await import('./commands/relay.ts')).relay(address, options),
    );

  const fleet = program.command('fleet').description('Run several hosts on a NATS cluster.');
  fleet
    .command('permissions')
    .description("Print the subject permissions that the cluster's operator should give each kind of user.")
    .option('--workspace <name>', 'limit agents and people to this workspace')
    .option('--json', "print them as JSON instead of in nats-server's form")
    .action(async (options: { workspace?: string; json?: boolean }) =>
      (await import('./commands/fleet.ts')).permissions(options),
    );
  fleet
    .command('drain')
    .description("Have this home's host hand over each workspace as it falls idle, and then stop.")
    .action(async () => (await import('./commands/fleet.ts')).drain());
}
