#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { addMachineCommands } from './machine-commands.ts';

const program = new Command('porthole')
  .description('The browser that a coding agent and its person share.')
  .version(manifest.version)
  .showHelpAfterError('Add --help to see what this command takes.');

addMachineCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof PortholeError ? error.toString() : `porthole: ${messageOf(error)}`);
  process.exitCode = 1;
}
