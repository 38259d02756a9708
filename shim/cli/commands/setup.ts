import { Argument, type Command } from 'commander';
import { BROWSER_OPTION, TOOLS_OPTION } from '../common/options.ts';
import { CLIENT_NAMES, type ClientName } from '../setup/client-names.ts';
import type { SetupOptions } from '../setup/setup.ts';

/** What can be set up besides a client, with the options that each takes. */
const OTHERS: Record<'skill' | 'guest' | 'extension', (keyof SetupOptions)[]> = {
  skill: ['write', 'remove', 'project', 'folder'],
  guest: ['workspace', 'remove'],
  extension: [],
};
type Target = ClientName | keyof typeof OTHERS;

export function setupCommand(program: Command): void {
  program
    .command('setup')
    .summary('Add Porthole to your agents: Claude Code, Codex, Cursor and others.')
    .description(
      'Add Porthole to an MCP client. With no name, find the clients that are installed, and offer each. With a name, print its configuration, or save it with --write.',
    )
    .addArgument(
      new Argument(
        '[client]',
        'an MCP client; skill for an agent that uses a shell; guest for an agent in a VM or container; extension for your own browser',
      ).choices([...CLIENT_NAMES, ...Object.keys(OTHERS)]),
    )
    .argument('[dir]', 'for a guest: the folder to write its MCP server and credential to')
    .option('--write', "merge the configuration into the client's file, without asking")
    .option('--project', "use this project's file instead of your own")
    .option('--remove', "take Porthole out again; for a guest, revoke the folder's credential")
    .option('--name <name>', "the server's name in the client, to have several (default: porthole)")
    .optionsGroup('Options for the server, which go into the configuration:')
    .addOption(BROWSER_OPTION)
    .option(...TOOLS_OPTION)
    .option('--folder <path>', 'the project folder (default: the one that the client is in)')
    .option('--workspace <name>', "a name for the browser instead of the project's; a guest's is guest:NAME")
    .action(run);
}

async function run(target: Target | undefined, dir: string | undefined, options: SetupOptions, command: Command) {
  if (dir !== undefined && target !== 'guest') command.error('error: only setup guest takes a folder');
  if (target === 'skill' || target === 'guest' || target === 'extension') {
    const unknown = Object.keys(options).find((given) => !OTHERS[target].some((known) => known === given));
    if (unknown) command.error(`error: setup ${target} takes no --${unknown}`);
  }
  switch (target) {
    case 'skill':
      return (await import('../setup/skill.ts')).setupSkill(options);
    case 'guest':
      return (await import('../setup/guest.ts')).setupGuest(dir, options);
    case 'extension':
      return (await import('../setup/extension.ts')).setupExtension();
    case undefined:
      if (!(await (await import('../setup/installed.ts')).setupInstalled(options))) process.exitCode = 1;
      return;
    default:
      (await import('../setup/setup.ts')).setup((await import('../setup/clients.ts')).CLIENTS[target], options);
  }
}
