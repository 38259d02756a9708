import type { Progress } from '../../../actors/adapters/installer/install-method.ts';

const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

/**
 * Prints each note on its own line. Other progress overwrites one line in a terminal, and is sampled in a log. There is
 * no spinner, as it would overwrite sudo's prompt.
 */
export function progressPrinter(out: Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>) {
  let shownAt = 0;
  const clear = () => {
    if (out.isTTY) out.write(CLEAR_LINE);
  };
  const show = (progress: Progress) => {
    const isDue = Date.now() - shownAt >= (out.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
    if (progress.kind !== 'note' && !isDue) return;
    shownAt = Date.now();
    clear();
    if (progress.kind === 'note') out.write(`${progress.text}\n`);
    else if (out.isTTY) out.write(`  ${statusOf(progress)}`.slice(0, out.columns - 1));
    else out.write(`  ${statusOf(progress)}\n`);
  };
  return { show, clear };
}

function statusOf(progress: Exclude<Progress, { kind: 'note' }>): string {
  if (progress.kind === 'output') return progress.line;
  return megabytes(progress.received) + (progress.total ? ` of ${megabytes(progress.total)}` : '');
}
