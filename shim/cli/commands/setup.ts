import { Argument, type Command } from 'commander';
import { CLIENT_NAMES, type ClientName } from '../setup/client-names.ts';
import type { GuestSetup } from '../setup/guest.ts';

export function setupCommand(program: Command): void {
  program
    .command('setup')
    .description('Print the configuration that adds Porthole to an MCP client.')
    .addArgument(
      new Argument(
        '<client>',
        'an MCP client; guest for an agent in a VM or container; extension for your own browser',
      ).choices([...CLIENT_NAMES, 'guest', 'extension']),
    )
    .argument('[dir]', 'for a guest: the folder to write its MCP server and credential to')
    .option('--write', "merge the configuration into the client's own file instead")
    .option('--workspace <name>', 'for a guest: name its workspace guest:NAME (default: the path of its folder)')
    .option('--remove', "for a guest: revoke the folder's credential")
    .action(run);
}

async function run(
  client: ClientName | 'guest' | 'extension',
  dir: string | undefined,
  options: GuestSetup & { write?: boolean },
  command: Command,
): Promise<void> {
  if (client === 'guest') return (await import('../setup/guest.ts')).setupGuest(dir, options);
  if (dir !== undefined || options.workspace !== undefined || options.remove)
    command.error('error: a folder, --workspace and --remove are only for: setup guest');
  if (client === 'extension') return (await import('../setup/extension.ts')).setupExtension();
  (await import('../setup/setup.ts')).setup(client, { write: options.write ?? false });
}
