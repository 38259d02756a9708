// The guests that a home admits: one file each, with the hash of its secret.
import { createHash, timingSafeEqual } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Hello } from '../../../protocol/remote.ts';
import { writeTextFile } from '../../../protocol/config/text-file.ts';
import { removeFile } from '../../../protocol/config/remove-file.ts';

const guest = z.object({
  version: z.literal(1),
  workspace: z.string().startsWith('guest:'),
  /** The folder that the guest mounts, where the host listens for it. */
  folder: z.string(),
  secretHash: z.string().regex(/^[\da-f]{64}$/),
});
type Guest = z.infer<typeof guest>;

const hashOf = (text: string) => createHash('sha256').update(text).digest('hex');
const registryFolder = (home: string) => join(home, 'guests');
const pathOf = (home: string, folder: string) => join(registryFolder(home), `${hashOf(folder).slice(0, 16)}.json`);

/** A file that cannot be read admits nobody. */
export function readGuests(home: string): Guest[] {
  const names = existsSync(registryFolder(home)) ? readdirSync(registryFolder(home)) : [];
  return names.flatMap((name) => {
    try {
      return name.endsWith('.json')
        ? [guest.parse(JSON.parse(readFileSync(join(registryFolder(home), name), 'utf8')))]
        : [];
    } catch {
      return [];
    }
  });
}

/** Replaces any earlier credential for this folder. */
export function addGuest(home: string, folder: string, workspace: string, secret: string): void {
  const record: Guest = { version: 1, workspace, folder, secretHash: hashOf(secret) };
  const text = `${JSON.stringify(record)}\n`;
  writeTextFile({ path: pathOf(home, folder), text, bom: false, encoding: 'utf-8' }, 0o600);
}

/** Returns whether the guest existed. */
export function removeGuest(home: string, folder: string): boolean {
  const existed = existsSync(pathOf(home, folder));
  removeFile(pathOf(home, folder));
  return existed;
}

export function workspaceOfGuest(home: string, { workspace, secret = '' }: Hello): string {
  const shown = Buffer.from(hashOf(secret));
  const fits = (known: Guest) => known.workspace === workspace && timingSafeEqual(Buffer.from(known.secretHash), shown);
  if (readGuests(home).some(fits)) return workspace;
  throw new PortholeError(
    'BLOCKED_BY_POLICY',
    'The host does not accept this credential for this workspace. Ask the person to run "porthole setup guest" again.',
  );
}
