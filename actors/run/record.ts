import { MAX_RESULT_BYTES, type RunSnapshot, type RunStatus, type RunStep } from '../../protocol/runs.ts';

const MAX_STEP_TEXT_BYTES = 700;

/** Cuts `words` so that they take at most `maxBytes` as JSON. */
export function within(words: string, maxBytes: number): string {
  let kept = words.slice(0, maxBytes).toWellFormed();
  for (let bytes; (bytes = Buffer.byteLength(JSON.stringify(kept))) > maxBytes;) {
    kept = kept.slice(0, Math.floor((kept.length * maxBytes) / bytes) - 1).toWellFormed();
  }
  return kept;
}

/** A run's status, steps and result. Kept in memory only, because they hold page data. */
export class RunRecord {
  status: RunStatus = 'running';
  result: unknown;
  error: string | undefined;
  truncated = false;
  isStoppedByPerson = false;
  readonly steps: RunStep[] = [];

  constructor(
    readonly id: string,
    readonly owner: string,
  ) {}

  get isOver(): boolean {
    return this.status !== 'running' && this.status !== 'needs_user_input';
  }

  conclude(words: string): void {
    this.result = within(words, MAX_RESULT_BYTES);
    this.truncated ||= this.result !== words;
  }

  /** Changes the last step. */
  amend({ outcome, target, detail }: Partial<RunStep>): void {
    const step = this.steps.at(-1);
    if (!step) return;
    step.outcome = outcome ?? step.outcome;
    if (target) step.target = within(target, MAX_STEP_TEXT_BYTES);
    if (detail) step.detail = within(detail, MAX_STEP_TEXT_BYTES);
  }

  snapshot(asking?: Partial<RunSnapshot>): RunSnapshot {
    const { id, status, result, error, steps, truncated } = this;
    return { run_id: id, status, result, error, ...asking, steps, truncated: truncated || undefined };
  }
}
