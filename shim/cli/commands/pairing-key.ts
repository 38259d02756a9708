import type { Command } from 'commander';
import { homeFolder } from '../../../protocol/config/home.ts';
import { makePairingKey, readPairingKey } from '../../../protocol/config/pairing-key.ts';
import { askRunningHost } from '../common/running-host.ts';

export function pairingKeyCommand(program: Command): void {
  program
    .command('pairing-key')
    .description("Print the key that Porthole's extension in your own browser asks for.")
    .option('--rotate', 'replace the key, and disconnect the extension that has the old one')
    .action(({ rotate = false }: { rotate?: boolean }) => printPairingKey(rotate));
}

/** Only the key goes to standard output, so that it can be piped to a clipboard. */
async function printPairingKey(rotate: boolean): Promise<void> {
  const home = homeFolder();
  console.log((!rotate && readPairingKey(home)) || makePairingKey(home));
  if (rotate) await askRunningHost(home, { type: 'pairingKey' });
  const old = rotate ? ' The old one no longer works.' : '';
  console.error(`Paste this key into the settings of the Porthole extension.${old}`);
}
