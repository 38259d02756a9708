// Every run loads all the files in commands/, so they import actors/, sim/ and large libraries only in their actions.
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { callCommand } from './commands/call.ts';
import { configCommand } from './commands/config.ts';
import { demoCommand } from './commands/demo.ts';
import { doctorCommand } from './commands/doctor.ts';
import { fleetCommand } from './commands/fleet.ts';
import { forgetSignInsCommand } from './commands/forget-sign-ins.ts';
import { grantsCommand } from './commands/grants.ts';
import { guestLinkCommand } from './commands/guest-link.ts';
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

/** In the order that `--help` lists them. */
const COMMANDS = [
  mcpCommand,
  callCommand,
  demoCommand,
  openCommand,
  statusCommand,
  stopCommand,
  hostCommand,
  journalCommand,
  replayCommand,
  simCommand,
  installCommand,
  doctorCommand,
  setupCommand,
  guestLinkCommand,
  forgetSignInsCommand,
  configCommand,
  relayCommand,
  fleetCommand,
  pairingKeyCommand,
  grantsCommand,
];

const program = new Command('porthole')
  .description('The browser that a coding agent and its person share.')
  .enablePositionalOptions()
  .version(manifest.version)
  .showHelpAfterError('Add --help to see what this command takes.');

for (const addCommand of COMMANDS) addCommand(program);

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof PortholeError ? error.toString() : `porthole: ${messageOf(error)}`);
  process.exitCode = 1;
});
