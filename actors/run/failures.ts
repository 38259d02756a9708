import { MAX_REPAIRS, MAX_STEPS, type RunFailure } from '../../machines/run.ts';
import { PortholeError } from '../../protocol/errors.ts';
import type { Loss } from '../../protocol/events.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { browserRestarted } from '../adapters/source/losses.ts';

/** What the run's effects have learnt, which its chart is never told. */
export interface Causes {
  model?: PortholeError;
  misfit?: string;
  loss?: Loss;
}

const CHECK = 'What its steps did is not undone: check the page before you start it again.';

const span = (ms: number) => (ms >= 120_000 ? `${Math.round(ms / 60_000)} minutes` : `${ms / 1000} s`);

export function errorFor(failure: RunFailure, causes: Causes, { runtime, isOwnBrowser }: Workspace): PortholeError {
  const { runMs, modelMs, questionMs } = runtime.timings;
  switch (failure) {
    case 'overdue':
      return new PortholeError('TIMEOUT', `The run had not finished after ${span(runMs)} of work. ${CHECK}`);
    case 'outOfSteps':
      return new PortholeError('LIMIT_REACHED', `The run took ${MAX_STEPS} steps without finishing. Split the task.`);
    case 'unanswered':
      return new PortholeError('TIMEOUT', `Nobody answered the run's question in ${span(questionMs)}. ${CHECK}`);
    case 'modelSilent':
      return new PortholeError(
        'MODEL_FAILED',
        `The model did not answer in ${span(modelMs)}. Check its server with browser_connection.`,
      );
    case 'modelFailed':
      return causes.model ?? new PortholeError('MODEL_FAILED', 'The model failed. Call browser_connection.');
    case 'misfit':
      return new PortholeError(
        'MODEL_FAILED',
        `After ${MAX_REPAIRS} repairs the model's reply still misses output_schema: ${causes.misfit ?? ''}. Loosen the schema, or check that the page has the data.`,
      );
    case 'tabGone':
      return new PortholeError(
        'TAB_NOT_FOUND',
        `The run's tab was closed${isOwnBrowser ? ', or the person took it back' : ''}. ${CHECK}`,
      );
    case 'browserGone':
      return isOwnBrowser
        ? new PortholeError(
            'EXTENSION_UNAVAILABLE',
            `The link to the person's browser was lost during the run. Call browser_connection. ${CHECK}`,
          )
        : browserRestarted(causes.loss ?? 'closed', ' The steps of this run are not undone, and none was repeated.');
  }
}
