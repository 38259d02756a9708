import { homeFolder } from '../../../protocol/config/home.ts';
import { makePairingKey, readPairingKey } from '../../../protocol/config/pairing-key.ts';
import { tellRunningHost } from '../common/running-host.ts';

/** Only the key goes to standard output, so that it can be piped to a clipboard. */
export async function printPairingKey(rotate: boolean): Promise<void> {
  const home = homeFolder();
  console.log((!rotate && readPairingKey(home)) || makePairingKey(home));
  if (rotate) await tellRunningHost(home, { type: 'pairingKey' });
  const old = rotate ? ' The old one no longer works.' : '';
  console.error(`Paste this key into the settings of the Porthole extension.${old}`);
}
