import { messageOf } from '../../../protocol/errors.ts';

/** An HTTP request that is not served. The message is for the person, and says what to do. */
export class Refusal extends Error {
  static from(error: unknown): Refusal {
    return error instanceof Refusal ? error : new Refusal(500, messageOf(error));
  }

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
