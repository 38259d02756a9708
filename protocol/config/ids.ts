import { createHash } from 'node:crypto';

/** A name may be any text, such as a path. Subjects and the journal get this in its place. */
export const idOf = (prefix: 'w' | 's', name: string): string =>
  prefix + createHash('sha256').update(name).digest('hex').slice(0, 11);

/** A credential is for one such id, so it is too long for anyone to find another name that has it. */
export const fleetIdOf = (name: string): string => `w${createHash('sha256').update(name).digest('hex').slice(0, 32)}`;
