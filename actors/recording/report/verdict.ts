import { hasFailed, isPending, ofKind } from '../../../protocol/observations.ts';
import { count } from '../../../protocol/quote.ts';
import type { Step } from '../../../protocol/steps.ts';
import { requestsOf } from '../../adapters/page/text/effect-text.ts';
import { failureOf, problemsOf } from '../../adapters/page/text/step-problems.ts';

/** Says what was seen, and no more: Porthole does not know what the app was meant to do. */
export interface Verdict {
  level: 'clean' | 'problems' | 'failed';
  headline: string;
  /** Each kind of thing that was counted, as in `2 failed requests`. */
  counts: { text: string; isTrouble: boolean }[];
}

function countsOf(step: Step) {
  const { effect, late = [] } = step;
  const early = effect?.observations ?? [];
  const later = late.map(({ observation }) => observation);
  const requests = ofKind(early, 'request.began').filter(({ request }) => hasFailed(request)).length;
  const errors = ofKind(early, 'console.error').length;
  const ended = ofKind(later, 'request.ended', 'request.failed').map(({ request }) => request.id);
  const problems = problemsOf(step);
  const lateFailures = problems.filter(({ isLate }) => isLate).length;
  const pending = effect ? requestsOf(effect).others.filter((each) => isPending(each) && !ended.includes(each.id)) : [];
  return {
    failedRequests: Math.max(requests, effect?.totals?.failedRequests ?? 0),
    consoleErrors: Math.max(errors, effect?.totals?.consoleErrors ?? 0),
    others: Math.max(0, problems.length - lateFailures - requests - errors),
    lateFailures,
    pending: pending.length,
    mocked: ofKind(early, 'request.began').filter(({ request }) => request.isMocked).length,
  };
}

/** `listed` are the steps that the report shows, and `all` has those that only looked at the page too. */
export function verdictOf(listed: Step[], all: Step[]): Verdict {
  const each = all.map(countsOf);
  const total = (name: keyof (typeof each)[number]) => each.reduce((sum, counts) => sum + counts[name], 0);
  const isCheck = ({ tool }: Step) => tool === 'wait_for';
  const failed = listed.filter(failureOf);
  const counted = (isTrouble: boolean, pairs: [number, string, string?][]) =>
    pairs.flatMap(([number, noun, rest = '']) => (number > 0 ? { text: count(number, noun) + rest, isTrouble } : []));
  const inPage = counted(true, [
    [total('failedRequests'), 'failed request'],
    [total('consoleErrors'), 'console error'],
    [total('lateFailures'), 'late failure'],
    [total('others'), 'other problem'],
  ]);
  const counts = [
    ...counted(true, [
      [failed.filter(isCheck).length, 'failed check'],
      [failed.filter((step) => !isCheck(step)).length, 'failed attempt'],
    ]),
    ...inPage,
    ...counted(false, [
      [listed.filter((step) => isCheck(step) && !failureOf(step)).length, 'check', ' passed'],
      [total('mocked'), 'mocked request'],
      [total('pending'), 'request', ' not seen to end'],
    ]),
  ];
  const last = listed.at(-1);
  if (last && failureOf(last)) return { level: 'failed', headline: 'The last step failed', counts };
  if (inPage.length > 0) {
    const headline = failed.length
      ? 'Some steps failed, and the page had errors'
      : 'Every step ran, but the page had errors';
    return { level: 'problems', headline, counts };
  }
  if (failed.length > 0)
    return { level: 'problems', headline: 'Reached the last step, but not every step worked', counts };
  return { level: 'clean', headline: 'Every step ran, with no errors seen', counts };
}
