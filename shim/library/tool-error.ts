import { PortholeError, type ErrorCode } from '../../protocol/errors.ts';
import type { CallStep } from '../../protocol/steps.ts';

/** A call that failed. */
export class ToolError extends PortholeError {
  constructor(
    { code, message }: { code: ErrorCode; message: string },
    /** All that an agent would read. */
    readonly text: string,
    /** The steps that were taken, with the failed one last. There are none if the host did not answer. */
    readonly steps: CallStep[],
  ) {
    super(code, message);
  }
}
