import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addAgentCommands } from './agent-commands.ts';
import { addHostCommands } from './host-commands.ts';
import { addMachineCommands } from './machine-commands.ts';
import { addRemoteCommands } from './remote-commands.ts';
import { addTaskCommands } from './task-commands.ts';

const program = new Command('porthole')
  .description('The browser that a coding agent and its person share.')
  .enablePositionalOptions()
  .version(manifest.version)
  .showHelpAfterError('Add --help to see what this command takes.');

addAgentCommands(program);
addHostCommands(program);
addMachineCommands(program);
addRemoteCommands(program);
addTaskCommands(program);

program.parseAsync().catch(async (error: unknown) => {
  const { messageOf, PortholeError } = await import('../../protocol/errors.ts');
  console.error(error instanceof PortholeError ? error.toString() : `porthole: ${messageOf(error)}`);
  process.exitCode = 1;
});
