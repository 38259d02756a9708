// `porthole setup` with no name: offers each client that is installed, or with `--remove` each that has Porthole.
import { confirm, isCancel } from '@clack/prompts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { readTextFile } from '../../../protocol/config/text-file.ts';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { CLIENT_NAMES } from './client-names.ts';
import { CLIENTS, isInstalled, type Client } from './clients.ts';
import { withoutPorthole } from './merge.ts';
import { fileOf, setup, thisAccount, type SetupOptions } from './setup.ts';

/** Returns false if a file could not be changed. That stops none of the others. */
export async function setupInstalled(options: SetupOptions): Promise<boolean> {
  const { write, remove, project } = options;
  const found = CLIENT_NAMES.map((name) => ({ name, client: CLIENTS[name] }))
    .filter(({ client }) => !project || client.projectFile)
    .filter(({ client }) => (remove ? mayHaveEntry(client, options) : isInstalled(client, thisAccount())))
    .map((each) => ({ ...each, path: fileOf(each.client, options) }));

  if (found.length === 0) {
    if (remove) console.log('No client has Porthole.');
    else
      console.error(`No client was found. Name yours, one of ${CLIENT_NAMES.join(', ')}: ${ownCommand('setup NAME')}`);
    return Boolean(remove);
  }
  if (!write && !(process.stdin.isTTY && process.stdout.isTTY)) {
    for (const { name, client, path } of found) console.log(`${name.padEnd(15)} ${client.title.padEnd(15)} ${path}`);
    console.error('Nothing was changed. To change all of these, add --write; for one, add its name too.');
    return true;
  }

  let hasFailed = false;
  for (const { client, path } of found) {
    const message = `${remove ? 'Remove Porthole from' : 'Add Porthole to'} ${client.title}? (${path})`;
    const answer = write || (await confirm({ message }));
    if (isCancel(answer)) break;
    try {
      if (answer) setup(client, { ...options, write: true });
    } catch (error) {
      console.error(error instanceof PortholeError ? error.toString() : messageOf(error));
      hasFailed = true;
    }
  }
  return !hasFailed;
}

/** A file that cannot be read counts, so that the person is told of it. */
function mayHaveEntry(client: Client, options: SetupOptions): boolean {
  const path = fileOf(client, options);
  try {
    return withoutPorthole(readTextFile(path).text, client, options.name).removed.length > 0;
  } catch {
    return true;
  }
}
