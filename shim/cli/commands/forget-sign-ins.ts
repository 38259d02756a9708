import type { Command } from 'commander';
import { FOLDER_OPTION, workspaceName, YES_OPTION, type Scope } from '../common/options.ts';

export function forgetSignInsCommand(program: Command): void {
  program
    .command('forget-sign-ins')
    .description("Delete a workspace's saved cookies and storage, and close its browser.")
    .option('--workspace <name>', 'the workspace (default: the project folder)')
    .option(...FOLDER_OPTION)
    .option(...YES_OPTION)
    .action(async (scope: Scope) => {
      const { forgetSignIns } = await import('../common/sign-ins.ts');
      await forgetSignIns(workspaceName(scope), scope.yes ?? false);
    });
}
