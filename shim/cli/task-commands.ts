import type { Command } from 'commander';

/** The commands with which the person controls what agents may do in a browser. */
export function addTaskCommands(program: Command): void {
  program
    .command('pairing-key')
    .description('Print the key that pairs the extension in your own browser with this Porthole.')
    .option('--rotate', 'replace it, and disconnect the extension that has the old one')
    .action(async ({ rotate = false }: { rotate?: boolean }) =>
      (await import('./commands/pairing-key.ts')).printPairingKey(rotate),
    );

  const grants = program.command('grants').description('List or revoke the permissions that you gave with "always".');
  grants
    .command('list', { isDefault: true })
    .description('Print them.')
    .option('--json', 'as JSON')
    .action(async ({ json = false }: { json?: boolean }) => (await import('./commands/grants.ts')).listGrants(json));
  grants
    .command('revoke')
    .description('Take back those of one origin, or all.')
    .argument('<origin>', 'as the list shows it, or "all"')
    .argument('[capability]', 'only this one, such as click')
    .action(async (origin: string, power: string | undefined) =>
      (await import('./commands/grants.ts')).revokeGrants(origin, power),
    );
}
