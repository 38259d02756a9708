import { join } from 'node:path';
import { z } from 'zod';
import { PortholeError } from '../errors.ts';
import { grant, isSameGrant, type Grant } from '../grants.ts';
import { readTextFile, writeTextFile } from './text-file.ts';

const GRANTS_VERSION = 1;

/** Beyond this many, the oldest grants are dropped, and the person is asked for them again. */
const MAX_GRANTS = 5_000;

const heading = z.object({ version: z.int() });
const grantsFile = z.object({ version: z.literal(GRANTS_VERSION), grants: z.array(grant) });

export const grantsPath = (home: string): string => join(home, 'grants.json');

/** Throws if the file is damaged or too new, so that it permits nothing and is never overwritten. */
export function readGrants(home: string): Grant[] {
  const { path, text } = readTextFile(grantsPath(home));
  if (!text.trim()) return [];
  const damaged = (cause: unknown) =>
    new PortholeError('INVALID_ARGUMENT', `${path} is damaged. Delete it: each permission is then asked for again.`, {
      cause,
    });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw damaged(cause);
  }
  const version = heading.safeParse(value).data?.version ?? GRANTS_VERSION;
  if (version > GRANTS_VERSION) {
    const problem = `A newer Porthole wrote ${path} (version ${version}; this one reads version ${GRANTS_VERSION}).`;
    throw new PortholeError('INVALID_ARGUMENT', `${problem} Upgrade Porthole.`);
  }
  const { data, error } = grantsFile.safeParse(value);
  if (!data) throw damaged(error);
  return data.grants;
}

export function writeGrants(home: string, grants: Grant[]): void {
  const text = `${JSON.stringify({ version: GRANTS_VERSION, grants: grants.slice(-MAX_GRANTS) }, undefined, 2)}\n`;
  writeTextFile({ path: grantsPath(home), text, bom: false, encoding: 'utf-8' }, 0o600);
}

export function keepGrant(home: string, given: Grant): void {
  writeGrants(home, [...readGrants(home).filter((kept) => !isSameGrant(kept, given)), given]);
}
