import { renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ignore } from '../../protocol/abort.ts';
import { systemCodeOf } from '../../protocol/errors.ts';

const MAX_LOG_BYTES = 2 ** 20;

const logPath = (home: string): string => join(home, 'host.log');

/**
 * Logs to `host.log` the failures that reach no caller. An error's message can quote a page, so only its name, code and stack are written.
 * A failure to write the log, as on a full disk, is ignored.
 */
export function reporter(home: string): (what: string, error: unknown) => void {
  const path = logPath(home);
  let writing = Promise.resolve();

  async function write(what: string, error: unknown): Promise<void> {
    const { pino, destination } = await import('pino');
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
    const file = destination({ dest: path, sync: true, mode: 0o600 });
    const cause = error instanceof Error && {
      error: error.name,
      code: systemCodeOf(error),
      stack: error.stack
        ?.split(error.message)
        .at(-1)
        ?.match(/(?<=^ +at ).*/gm),
    };
    pino({ base: { pid: process.pid } }, file.on('error', ignore)).warn({ ...cause }, what);
    file.destroy();
  }

  return (what, error) => {
    writing = writing.then(() => write(what, error)).catch(ignore);
  };
}
