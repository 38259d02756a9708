import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { readTextFile, writeTextFile } from './text-file.ts';

/** Returns the token in a private file, creating the file on first use. Deleting the file revokes the token. */
export function tokenIn(path: string): string {
  const file = readTextFile(path);
  const token = file.text.trim() || `v1.${randomBytes(32).toString('base64url')}`;
  if (!file.text.trim()) writeTextFile({ ...file, text: `${token}\n` }, 0o600);
  return token;
}

/** Checks the bearer token. A web page could send that header only after a CORS preflight, which we never allow. */
export function bearsToken({ headers }: IncomingMessage, token: string): boolean {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(headers.authorization?.replace(/^bearer +/i, '') ?? ''), hash(token));
}
