import { Option, type Command } from 'commander';
import { refuseIfSandboxed } from '../../../protocol/client/shell-sandbox.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { YES_OPTION } from '../common/options.ts';
import type { VmOptions } from '../install/install-vm.ts';

const vmOption = (flags: string, description: string) =>
  new Option(flags, `with --vm: ${description}`).implies({ vm: true });

export function installCommand(program: Command): void {
  program
    .command('install')
    .description('Install Chromium, nats-server and bubblewrap, where they are missing.')
    .option(...YES_OPTION)
    .option('--vm', 'install QEMU and the image for vm isolation instead')
    .addOption(vmOption('--image <file|url>', 'use an image that was built elsewhere'))
    .addOption(vmOption('--export <file>', 'save the image for another machine'))
    .addOption(vmOption('--refresh', 'rebuild the image with the newest Chromium'))
    .addOption(new Option('--remove', 'with --vm: delete the image').conflicts(['image', 'export', 'refresh']))
    .action(async (options: VmOptions & { vm?: boolean }, command: Command) => {
      if (options.remove && !options.vm) command.error('error: --remove is only for: install --vm');
      await refuseIfSandboxed(homeFolder(), process.env);
      const isDone = options.vm
        ? await (await import('../install/install-vm.ts')).installVm(options)
        : await (await import('../install/install.ts')).install({ yes: options.yes ?? false });
      if (!isDone) process.exitCode = 1;
    });
}
