import { Argument, Option, type Command } from 'commander';
import type { Scope } from './commands/config.ts';
import type { VmOptions } from './install/install-vm.ts';
import { CLIENT_NAMES, type ClientName } from './setup/client-names.ts';
import type { GuestSetup } from './setup/guest.ts';

const forVm = (flags: string, description: string) =>
  new Option(flags, `with --vm: ${description}`).implies({ vm: true });

/** The commands that prepare this machine. Each loads its code only when it runs, so that `porthole mcp` starts fast. */
export function addMachineCommands(program: Command): void {
  program
    .command('install')
    .description('Install what is missing of Chromium, nats-server and bubblewrap.')
    .option('-y, --yes', 'go ahead without asking')
    .option('--vm', 'install QEMU and the image for vm isolation instead')
    .addOption(forVm('--image <file|url>', 'take an image that was built elsewhere'))
    .addOption(forVm('--export <file>', 'save the image for another machine'))
    .addOption(forVm('--refresh', 'build the image again, with the newest Chromium'))
    .addOption(new Option('--remove', 'with --vm: delete the image').conflicts(['image', 'export', 'refresh']))
    .action(async (options: VmOptions & { vm?: boolean }, command: Command) => {
      if (options.remove && !options.vm) command.error('error: --remove is only for: install --vm');
      const isDone = options.vm
        ? await (await import('./install/install-vm.ts')).installVm(options)
        : await (await import('./install/install.ts')).install({ yes: options.yes ?? false });
      if (!isDone) process.exitCode = 1;
    });

  program
    .command('doctor')
    .description('Check what Porthole depends on, and say how to mend what is wrong.')
    .option('--json', 'print the findings as JSON')
    .action(async ({ json = false }: { json?: boolean }) => {
      const { doctor } = await import('./doctor/doctor.ts');
      if (!(await doctor({ json }))) process.exitCode = 1;
    });

  program
    .command('setup')
    .description('Print the configuration that adds Porthole to an MCP client.')
    .addArgument(
      new Argument(
        '<client>',
        'the client; guest for an agent in a VM or container; extension for your own browser',
      ).choices([...CLIENT_NAMES, 'guest', 'extension']),
    )
    .argument('[dir]', 'for a guest: the folder to write its shim and credential to')
    .option('--write', "merge it into the client's own file instead")
    .option('--workspace <name>', 'for a guest: its workspace is guest:NAME (default: the path of its folder)')
    .option('--remove', "for a guest: revoke the folder's credential")
    .action(
      async (
        client: ClientName | 'guest' | 'extension',
        dir: string | undefined,
        options: GuestSetup & { write?: boolean },
        command: Command,
      ) => {
        if (client === 'guest') return (await import('./setup/guest.ts')).setupGuest(dir, options);
        if (dir !== undefined || options.workspace !== undefined || options.remove)
          command.error('error: a folder, --workspace and --remove are only for: setup guest');
        if (client === 'extension') return (await import('./setup/extension.ts')).setupExtension();
        (await import('./setup/setup.ts')).setup(client, { write: options.write ?? false });
      },
    );

  program
    .command('guest-link')
    .description("Join standard input and output to the host, as the far end of a guest's --dial.")
    .action(async () => (await import('./setup/guest.ts')).linkGuest());

  program
    .command('forget-sign-ins')
    .description('Delete the cookies and storage that a workspace keeps, and close its browser.')
    .option('--workspace <name>', "the workspace (default: this folder's)")
    .option('-y, --yes', 'go ahead without asking')
    .action(async (scope: Scope) => {
      const [{ workspaceName }, { forgetSignIns }] = await Promise.all([
        import('./commands/config.ts'),
        import('./common/sign-ins.ts'),
      ]);
      await forgetSignIns(workspaceName(scope), scope.yes ?? false);
    });

  addConfigCommands(program.command('config').description('Read or change the settings.'));
}

function addConfigCommands(config: Command): void {
  const load = () => import('./commands/config.ts');
  const command = (usage: string, description: string) =>
    config
      .command(usage)
      .description(description)
      .option('--workspace [name]', "for one workspace; without a name, this folder's")
      .option('-y, --yes', 'go ahead without asking');

  command('get [key]', 'Print the value in force here, or all of them.').action(
    async (key: string | undefined, scope: Scope) => (await load()).getSetting(key, scope),
  );
  command('set <key> <value>', 'Save a value, for every workspace unless one is given.').action(
    async (key: string, value: string, scope: Scope) => (await load()).setSetting(key, value, scope),
  );
  command('unset <key>', 'Remove a saved value.').action(async (key: string, scope: Scope) =>
    (await load()).unsetSetting(key, scope),
  );
}
