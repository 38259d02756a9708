import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { PAIRING_KEY } from '../extension.ts';
import { readTextFile, writeTextFile } from './text-file.ts';

const pairingKeyPath = (home: string): string => join(home, 'pairing-key');

/** Returns undefined if the file is missing or does not hold a valid key. */
export function readPairingKey(home: string): string | undefined {
  const key = readTextFile(pairingKeyPath(home)).text.trim();
  return PAIRING_KEY.test(key) ? key : undefined;
}

export function makePairingKey(home: string): string {
  const key = randomBytes(32).toString('hex');
  writeTextFile({ path: pairingKeyPath(home), text: `${key}\n`, bom: false, encoding: 'utf-8' }, 0o600);
  return key;
}
