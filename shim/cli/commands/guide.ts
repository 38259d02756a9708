import type { Command } from 'commander';

export function guideCommand(program: Command): void {
  program
    .command('guide')
    .description("Print the agents' guide to the browser's tools.")
    .action(async () => {
      const { GUIDE, SHELL_GUIDE } = await import('../../../protocol/tools/guide.ts');
      process.stdout.write(`${SHELL_GUIDE}\n${GUIDE}`);
    });
}
