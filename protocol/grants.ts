import { z } from 'zod';

/** What the person can permit on an origin. `submit` is asked for on top of the click or key that sends a form. */
export const permission = z.enum(['navigate', 'click', 'type', 'script', 'upload', 'download', 'submit']);
export type Permission = z.infer<typeof permission>;

export const verdict = z.enum(['once', 'always', 'deny']);
export type Verdict = z.infer<typeof verdict>;

/** A grant applies to one kind of browser only, because an agent can give itself grants for a disposable browser. */
export const browserKind = z.enum(['disposable', 'signedIn', 'mine']);
export type BrowserKind = z.infer<typeof browserKind>;

/** A stored permission that was answered with `always`, for the agents of one workspace. `power` is the stored name of the permission. */
export const grant = z.object({ workspace: z.string(), browser: browserKind, power: permission, origin: z.string() });
export type Grant = z.infer<typeof grant>;

export const isSameGrant = (one: Grant, other: Grant): boolean =>
  grant.keyof().options.every((field) => one[field] === other[field]);
