import { messageOf } from '../../../protocol/errors.ts';

/** An HTTP request that is not served. The message is for the person, and says what to do. */
export class HttpError extends Error {
  static from(error: unknown): HttpError {
    return error instanceof HttpError ? error : new HttpError(500, messageOf(error));
  }

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
