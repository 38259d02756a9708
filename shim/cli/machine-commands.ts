import type { Command } from 'commander';

/** The commands that prepare this machine. Each loads its code only when it runs, so that `porthole mcp` starts fast. */
export function addMachineCommands(program: Command): void {
  program.command('install').option('-y, --yes');
}
