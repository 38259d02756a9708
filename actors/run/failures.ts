import { MAX_REPAIRS, MAX_STEPS, type RunFailure } from '../../machines/run.ts';
import { PortholeError } from '../../protocol/errors.ts';
import type { Loss } from '../../protocol/events.ts';
import type { Timings } from '../../protocol/timings.ts';
import { CHECK_THE_PAGE } from '../adapters/source/losses.ts';
import type { BrowserSource } from '../adapters/source/source.ts';

/** The details of a failure. They can hold page data, so they stay out of the chart. */
export interface Causes {
  model?: PortholeError;
  misfit?: string;
  loss?: Loss;
  lostTab?: string;
}

const span = (ms: number) => (ms >= 120_000 ? `${Math.round(ms / 60_000)} minutes` : `${ms / 1000} s`);

export function errorFor(
  failure: RunFailure,
  causes: Causes,
  { runMs, modelMs, questionMs }: Timings,
  messages: BrowserSource['messages'],
): PortholeError {
  switch (failure) {
    case 'overdue':
      return new PortholeError('TIMEOUT', `The run had not finished after ${span(runMs)} of work. ${CHECK_THE_PAGE}`);
    case 'outOfSteps':
      return new PortholeError('LIMIT_REACHED', `The run took ${MAX_STEPS} steps without finishing. ${CHECK_THE_PAGE}`);
    case 'unanswered':
      return new PortholeError(
        'TIMEOUT',
        `Nobody answered the run's question in ${span(questionMs)}. ${CHECK_THE_PAGE}`,
      );
    case 'neverResumed':
      return new PortholeError(
        'TIMEOUT',
        `The person took control, and had not handed back after ${span(questionMs)}. ${CHECK_THE_PAGE}`,
      );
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
      if (causes.lostTab) return new PortholeError('EXTENSION_UNAVAILABLE', `${causes.lostTab} ${CHECK_THE_PAGE}`);
      return new PortholeError('TAB_NOT_FOUND', `${messages.runLostTab} ${CHECK_THE_PAGE}`);
    case 'browserGone':
      return messages.runLostBrowser(causes.loss ?? 'closed');
  }
}
