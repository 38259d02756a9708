import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand, ownScript } from '../../../protocol/config/own-command.ts';
import { readTextFile, writeTextFile } from '../../../protocol/config/text-file.ts';
import type { ClientName } from './client-names.ts';
import { CLIENTS, type Client } from './clients.ts';
import { withPorthole, type Launcher } from './merge.ts';

/** Only the configuration goes to stdout, so that it can be piped. */
export function setup(name: ClientName, { write }: { write: boolean }): void {
  const client = CLIENTS[name];
  const path = resolve(client.file(process.env, homedir()));
  const launcher = {
    node: process.execPath,
    script: ownScript(),
    home: homeFolder(),
    isHomeNamed: Boolean(process.env.PORTHOLE_HOME),
  };
  if (write) {
    const changed = mergeInto(path, client, launcher);
    console.error(changed ? `Saved in ${path}. Restart ${client.title} to use it.` : `${path} is up to date.`);
  } else {
    process.stdout.write(withPorthole('', client, launcher));
    console.error(`This belongs in ${path}. To merge it in, run: ${ownCommand(`setup ${name} --write`)}`);
  }
  for (const caveat of caveats(client)) console.error(caveat);
}

function mergeInto(path: string, client: Client, launcher: Launcher): boolean {
  const file = readTextFile(path);
  let text: string;
  try {
    text = withPorthole(file.text, client, launcher);
  } catch (cause) {
    const problem = `${path} was left as it is: ${messageOf(cause)}.`;
    const advice = 'Fix that and try again, or leave out --write and add the entry yourself.';
    throw new PortholeError('INVALID_ARGUMENT', `${problem} ${advice}`, { cause });
  }
  if (text !== file.text) writeTextFile({ ...file, text });
  return text !== file.text;
}

function* caveats({ title, timeouts, inheritsEnv }: Client): Generator<string> {
  if (Object.keys(timeouts).length === 0) {
    yield `${title} has no setting for a tool's timeout. If it gives up on a pick, lower the setting pickMs.`;
  }
  const variables = Object.keys(process.env).filter((name) => /^PORTHOLE_(?!HOME$)/.test(name));
  if (!inheritsEnv && variables.length > 0) {
    yield `${title} may not pass on ${variables.join(', ')} from this shell. Add what you need to the entry's environment.`;
  }
}
