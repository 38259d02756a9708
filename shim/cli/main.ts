// Every run loads all the files in commands/, so they import actors/, sim/ and large libraries only in their actions.
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { refuseIfSandboxed } from '../../protocol/client/shell-sandbox.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { callCommand } from './commands/call.ts';
import { configCommand } from './commands/config.ts';
import { demoCommand } from './commands/demo.ts';
import { doctorCommand } from './commands/doctor.ts';
import { fleetCommand } from './commands/fleet.ts';
import { forgetSignInsCommand } from './commands/forget-sign-ins.ts';
import { grantsCommand } from './commands/grants.ts';
import { guestLinkCommand } from './commands/guest-link.ts';
import { guideCommand } from './commands/guide.ts';
import { hostCommand } from './commands/host.ts';
import { installCommand } from './commands/install.ts';
import { journalCommand } from './commands/journal.ts';
import { mcpCommand } from './commands/mcp.ts';
import { openCommand } from './commands/open.ts';
import { pairingKeyCommand } from './commands/pairing-key.ts';
import { relayCommand } from './commands/relay.ts';
import { replayCommand } from './commands/replay.ts';
import { setupCommand } from './commands/setup.ts';
import { simCommand } from './commands/sim.ts';
import { statusCommand } from './commands/status.ts';
import { stopCommand } from './commands/stop.ts';
import { explainWords } from './glossary.ts';

/** Under their headings, in the order that `--help` lists them. */
const COMMANDS = {
  'Everyday:': [setupCommand, demoCommand, openCommand, statusCommand, stopCommand, configCommand],
  'For agents:': [mcpCommand, callCommand, guideCommand],
  'Installing:': [installCommand, doctorCommand],
  'Sign-ins and permissions:': [forgetSignInsCommand, grantsCommand, pairingKeyCommand],
  'Across machines:': [relayCommand, guestLinkCommand, hostCommand, fleetCommand],
  'Debugging Porthole itself:': [journalCommand, replayCommand, simCommand],
};

const program = new Command('porthole')
  .description('The browser that a coding agent and its person share.\nTo begin, run: porthole setup')
  .enablePositionalOptions()
  .version(manifest.version)
  .showHelpAfterError('Add --help to see what this command takes.')
  .addHelpText('afterAll', ({ command }) => explainWords(command.helpInformation()));

for (const [heading, commands] of Object.entries(COMMANDS)) {
  program.commandsGroup(heading);
  for (const addCommand of commands) addCommand(program);
}
// Set last, so that the commands with commands of their own do not inherit it.
program.configureHelp({ subcommandTerm: (command) => command.name() });
program.commandsGroup('Everyday:').helpCommand('help [command]', "Show a command's options.");

program
  .parseAsync()
  .catch(async (error: unknown) => {
    if (!(error instanceof PortholeError)) await refuseIfSandboxed(homeFolder(), process.env);
    throw error;
  })
  .catch((error: unknown) => {
    console.error(error instanceof PortholeError ? error.toString() : `porthole: ${messageOf(error)}`);
    process.exitCode = 1;
  });
