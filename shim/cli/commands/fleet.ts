import type { Command } from 'commander';
import { PortholeError } from '../../../protocol/errors.ts';
import { fleetName, fleetPermissions } from '../../../protocol/fleet.ts';
import { DEFAULT_TIMINGS } from '../../../protocol/timings.ts';
import { ControlClient } from '../../../protocol/client/control-client.ts';
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { requireSameProtocol } from '../../../protocol/client/find-host.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { fleetIdOf } from '../../../protocol/config/ids.ts';

export function fleetCommand(program: Command): void {
  const fleet = program.command('fleet').description('Manage a fleet.');
  fleet
    .command('permissions')
    .description('Print the NATS subject permissions that each kind of user needs.')
    .option('--workspace <name>', 'limit agents and people to this workspace')
    .option('--json', 'print as JSON instead of nats-server configuration')
    .action(permissions);
  fleet
    .command('drain')
    .description('Make the local host hand over each workspace once it is idle, and then stop.')
    .action(drain);
}

function permissions({ workspace, json }: { workspace?: string; json?: boolean }): void {
  const all = fleetPermissions(workspace === undefined ? '*' : fleetIdOf(fleetName(workspace)));
  if (json) return console.log(JSON.stringify(all));
  console.log('# For the "authorization" block of nats-server. Give a user one as: permissions: $PORTHOLE_AGENT');
  for (const [kind, { publish, subscribe }] of Object.entries(all)) {
    const lists = [`publish: ${JSON.stringify(publish)}`, `subscribe: ${JSON.stringify(subscribe)}`];
    console.log(`PORTHOLE_${kind.toUpperCase()} = {\n  ${lists.join('\n  ')}\n}`);
  }
}

/** Resolves when the host has stopped. */
async function drain(): Promise<void> {
  const control = await ControlClient.over(await dialControlSocket(homeFolder()));
  if (!control)
    throw new PortholeError('HOST_UNAVAILABLE', "No host is running. Run this with the host's PORTHOLE_HOME.");
  try {
    requireSameProtocol(control.host);
    await control.ask({ type: 'drain' });
    console.error(
      `The host takes no more workspaces. Browsers in use get ${DEFAULT_TIMINGS.drainMs / 1000} s to fall idle.`,
    );
    await control.nextAnswer(2 * DEFAULT_TIMINGS.drainMs);
    console.log('The host has drained, and stopped.');
  } finally {
    control.close();
  }
}
