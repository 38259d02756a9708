import { z } from 'zod';

export const errorCode = z.enum([
  'INVALID_ARGUMENT',
  'ELEMENT_NOT_FOUND',
  'ELEMENT_NOT_ACTIONABLE',
  'STALE_REF',
  'TAB_NOT_FOUND',
  'BROWSER_RESTARTED',
  'NAVIGATION_FAILED',
  'EVALUATION_FAILED',
  'DIALOG_OPEN',
  'TIMEOUT',
  'CANCELLED',
  'PAGE_CRASHED',
  'BLOCKED_BY_POLICY',
  'LIMIT_REACHED',
  'BROWSER_NOT_INSTALLED',
  'BROWSER_START_FAILED',
  'SIGN_INS_UNREADABLE',
  'HOST_UNAVAILABLE',
  'PICK_CANCELLED',
  'USER_HAS_CONTROL',
  'CLIENT_DISCONNECTED',
  'BROWSER_REMOTE_EVALUATE_BLOCKED',
  'BROWSER_REMOTE_UPLOAD_NOT_SUPPORTED',
  'RUN_NOT_FOUND',
  'TAB_BUSY',
  'STALE_QUESTION',
  'PERMISSION_REQUIRED',
  'PERMISSION_DENIED',
  'MODEL_NOT_CONFIGURED',
  'MODEL_FAILED',
  'EXTENSION_UNAVAILABLE',
  'INTERNAL_ERROR',
]);
export type ErrorCode = z.infer<typeof errorCode>;

/** A failure that its reader can act on: `message` says what happened, and ends with what to do next. */
export class PortholeError extends Error {
  override readonly name = 'PortholeError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  override toString(): string {
    return `${this.code}: ${this.message}`;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system error, such as `ENOENT`. */
export const systemCodeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

export function toPortholeError(error: unknown): PortholeError {
  if (error instanceof PortholeError) return error;
  const advice = 'Check what was done before you try once more; if it happens again, run "porthole doctor".';
  return new PortholeError('INTERNAL_ERROR', `${messageOf(error).replace(/\.$/, '')}. ${advice}`, { cause: error });
}

/** Serializes an error for the wire. */
export function problemOf(error: unknown): { code: ErrorCode; message: string } {
  const { code, message } = toPortholeError(error);
  return { code, message };
}

export const invalidArgument = (message: string): PortholeError => new PortholeError('INVALID_ARGUMENT', message);

export const blockedByPolicy = (message: string): PortholeError => new PortholeError('BLOCKED_BY_POLICY', message);

/** Logs a failure that reaches no caller. Neither argument may hold page data. */
export type Report = (what: string, error: unknown) => void;
