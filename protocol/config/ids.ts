import { createHash } from 'node:crypto';

/** Hashes a name, which may be any text, into an id that is safe in NATS subjects and the journal. */
export const idOf = (prefix: 'w' | 's', name: string): string =>
  prefix + createHash('sha256').update(name).digest('hex').slice(0, 11);

/** A fleet's credentials are scoped to this id, so it is long enough to resist collisions. */
export const fleetIdOf = (name: string): string => `w${createHash('sha256').update(name).digest('hex').slice(0, 32)}`;
