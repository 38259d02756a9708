import type { Command } from 'commander';
import { PortholeError } from '../../../protocol/errors.ts';
import type { BrowserKind, Grant } from '../../../protocol/grants.ts';
import { readGrants, writeGrants } from '../../../protocol/config/grants-file.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { count } from '../../../protocol/quote.ts';

const BROWSERS: Record<BrowserKind, string> = {
  mine: 'your own browser',
  signedIn: 'its signed-in browser',
  disposable: 'its disposable browser',
};

/** A remote agent chooses its workspace's name, so control characters are replaced before it reaches the terminal. */
const lineOf = ({ origin, power, workspace, browser }: Grant) =>
  `${power.padEnd(9)}${origin}  for ${workspace}, in ${BROWSERS[browser]}`.replace(/\p{Cc}/gu, '\ufffd');

export function grantsCommand(program: Command): void {
  const grants = program
    .command('grants')
    .description('List or revoke the permissions that you gave with "Always allow".');
  grants
    .command('list', { isDefault: true })
    .description('Print the saved permissions.')
    .option('--json', 'print as JSON')
    .action(({ json = false }: { json?: boolean }) => listGrants(json));
  grants
    .command('revoke')
    .description("Revoke one origin's permissions, or all of them.")
    .argument('<origin>', 'as the list shows it, or "all"')
    .argument('[capability]', 'revoke only this one, such as click')
    .action(revokeGrants);
}

function listGrants(asJson: boolean): void {
  const grants = readGrants(homeFolder());
  if (asJson) console.log(JSON.stringify(grants));
  else if (grants.length === 0) console.error('You have given no permission with "Always allow".');
  else console.log(grants.map(lineOf).join('\n'));
}

function namesOf(origin: string): string[] {
  if (!URL.canParse(origin)) return [origin];
  const { host, hostname } = new URL(origin);
  return [origin, host, hostname];
}

/** A host without a scheme matches both schemes, and a hostname without a port matches every port. */
function revokeGrants(typed: string, power: string | undefined): void {
  const home = homeFolder();
  const grants = readGrants(home);
  const named = /^https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed).origin : typed.toLowerCase();
  const isNamed = (grant: Grant) =>
    (named === 'all' || namesOf(grant.origin).includes(named)) && (power ?? grant.power) === grant.power;
  const revoked = grants.filter(isNamed);
  if (revoked.length === 0 && (named !== 'all' || power))
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `You have given no such permission. To list yours, run: ${ownCommand('grants')}`,
    );
  writeGrants(
    home,
    grants.filter((grant) => !isNamed(grant)),
  );
  console.error([`Revoked ${count(revoked.length, 'permission')}.`, ...revoked.map(lineOf)].join('\n'));
}
