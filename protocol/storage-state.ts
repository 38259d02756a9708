// Playwright's `storageState` file: the cookies and localStorage of one browser context.
import { z } from 'zod';
import { invalidArgument } from './errors.ts';
import { oneLine, quote } from './quote.ts';

export const MAX_STORAGE_ORIGINS = 200;
const MAX_COOKIES = 3_000;
/** Chromium's quota for one origin's localStorage. */
const MAX_ORIGIN_CHARS = 5 * 1024 ** 2;

export const STORAGE_KINDS = ['cookie', 'local', 'session'] as const;
export type StorageKind = (typeof STORAGE_KINDS)[number];

const cookie = z.object({
  name: z.string(),
  value: z.string(),
  /** With a leading dot, subdomains get the cookie too. */
  domain: z.string().min(1),
  path: z.string().startsWith('/').default('/'),
  /** In seconds since 1970, or -1 for a session cookie. */
  expires: z.number().default(-1),
  httpOnly: z.boolean().default(false),
  secure: z.boolean().default(false),
  sameSite: z.enum(['Strict', 'Lax', 'None']).default('Lax'),
  /** The top-level site of a partitioned cookie. */
  partitionKey: z.string().optional(),
  _crHasCrossSiteAncestor: z.boolean().optional(),
});
export type Cookie = z.infer<typeof cookie>;

const item = z.object({ name: z.string(), value: z.string() });
export type StorageItem = z.infer<typeof item>;

const fitsQuota = (items: StorageItem[]) =>
  items.reduce((chars, { name, value }) => chars + name.length + value.length, 0) <= MAX_ORIGIN_CHARS;

const originState = z.object({
  origin: z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin),
  localStorage: z.array(item).refine(fitsQuota, 'More than a browser stores for one origin'),
  indexedDB: z.array(z.unknown()).optional(),
});

const storageState = z.object({
  cookies: z.array(cookie).max(MAX_COOKIES).default([]),
  origins: z.array(originState).max(MAX_STORAGE_ORIGINS).default([]),
});
export type StorageState = z.infer<typeof storageState>;

/** Throws `INVALID_ARGUMENT`, which names the place of the fault and never quotes the file: that holds credentials. */
export function parseStorageState(bytes: Uint8Array, path: string): StorageState {
  const shape = '{"cookies": [{name, value, domain, path}], "origins": [{origin, localStorage: [{name, value}]}]}';
  const refuse = (fault: string) =>
    invalidArgument(
      `${quote(path)} is not a storageState file: ${fault}. Nothing was loaded. Give a file that browser_storage or Playwright saved: ${shape}.`,
    );
  // Windows PowerShell's `>` writes UTF-16. The decoder drops a byte order mark.
  const encoding = { 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0] ?? 0] ?? 'utf-8';
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch {
    throw refuse('it is not JSON in UTF-8 or UTF-16');
  }
  if (typeof json !== 'object' || !json || !('cookies' in json || 'origins' in json))
    throw refuse('it has neither "cookies" nor "origins"');
  const { data, error } = storageState.safeParse(json);
  if (data) return data;
  const faults = error.issues.slice(0, 3).map((issue) => `${oneLine(z.core.toDotPath(issue.path))}: ${issue.message}`);
  throw refuse(faults.join('; '));
}
