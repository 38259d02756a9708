// Whether a step worked, for the timeline and for a recording's report.
import { hasFailed, type Observation } from '../../../../protocol/observations.ts';
import { oneLine, quote } from '../../../../protocol/quote.ts';
import { withoutQueries } from '../../../../protocol/redaction/addresses.ts';
import type { Destination, Step } from '../../../../protocol/steps.ts';
import { formatProblem } from './observation-text.ts';

/** Something that went wrong in the page, during a step or after it. */
interface Problem {
  text: string;
  isLate: boolean;
}

/** Why the step failed, if it did. A step that led to an error page has failed, though its call was answered. */
export function failureOf({ outcome, effect }: Step): string | undefined {
  if (outcome.status === 'failed') return outcome.reason;
  return effect?.destination && failureAt(effect.destination);
}

function failureAt(destination: Destination): string | undefined {
  const address = oneLine(withoutQueries(destination.url));
  if (destination.kind === 'unreachable')
    return `Could not load ${address}: ${destination.failure ?? 'the request failed'}.`;
  const status = 'status' in destination ? destination.status : undefined;
  return status && status >= 400 ? `${address} answered with status ${status}.` : undefined;
}

/** The failed requests, errors and the like that a step caused, in order. */
export function problemsOf({ effect, late = [] }: Step): Problem[] {
  const all = [
    ...(effect?.observations ?? []).map((observation) => ({ observation, times: 1, isLate: false })),
    ...late.map((each) => ({ ...each, isLate: true })),
  ];
  return all.flatMap(({ observation, times, isLate }) => {
    const text = problemText(observation, effect?.pageUrl);
    return text ? [{ text: times > 1 ? `${text} (${times} times)` : text, isLate }] : [];
  });
}

function problemText(observation: Observation, pageUrl: string | undefined): string | undefined {
  switch (observation.kind) {
    case 'request.began':
    case 'request.failed':
      return hasFailed(observation.request) ? formatProblem(observation, pageUrl) : undefined;
    case 'console.error':
    case 'socket.closed':
    case 'cookie.refused':
      return formatProblem(observation, pageUrl);
    case 'overlay':
      return `An error overlay covers the page: ${quote(observation.text, 400)}`;
    case 'blanked':
      return 'The page went blank.';
    default:
      return undefined;
  }
}
