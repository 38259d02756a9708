// Which steps a save is about, and how they are numbered: from 1, counting only those that a report lists.
import { PortholeError } from '../../protocol/errors.ts';
import { count } from '../../protocol/quote.ts';
import type { StepLog } from '../runtime/step-log.ts';
import { limitText, type Recording } from './recording.ts';
import { isListed, isOfFlow } from './report/captions.ts';
import type { Selection } from './report/report.ts';

type Log = Pick<StepLog, 'of' | 'hasDropped'>;

/**
 * `later` are the steps that were taken after the recording had stopped. They are numbered on from its own, and
 * selected only if `from` names one of them.
 */
export function select(
  log: Log,
  session: string,
  recording: Recording | undefined,
  from = 1,
): Selection & { later: number[] } {
  const steps = log.of(session, (recording?.after ?? 0) + 1).filter(isOfFlow);
  const byNumber = new Map(steps.map((step) => [step.n, step]));
  const filmed = recording?.stepNumbers ?? [];
  const isFilmed = new Set(filmed);
  const others = steps.filter((step) => isListed(step) && !isFilmed.has(step.n));
  const numbered = [...filmed.map((n) => byNumber.get(n)), ...others].map((step, index) => ({
    step,
    number: index + 1,
  }));
  if (from > Math.max(1, numbered.length)) {
    const problem = `There is no step ${from}: there ${numbered.length === 1 ? 'is' : 'are'} ${numbered.length}.`;
    throw new PortholeError('INVALID_ARGUMENT', `${problem} The action status lists them.`);
  }

  const own = recording && (from <= filmed.length || from === 1) ? recording : undefined;
  const chosen = numbered.slice(from - 1, own && filmed.length);
  const listed = chosen.flatMap(({ step, number }) => (step ? { step, number } : []));
  const isChosen = new Set(listed.map(({ step }) => step));
  const first = from > 1 ? Math.min(...listed.map(({ step }) => step.n)) : 0;
  const last = own?.stopped?.last ?? Infinity;
  const all = steps.filter((step) => isChosen.has(step) || (!isListed(step) && step.n >= first && step.n <= last));
  const running = all.filter(({ outcome }) => outcome.status === 'running').length;
  const missing = chosen.length - listed.length;
  const notes = [
    from > 1 && `It begins at step ${from}, so what led there is left out.`,
    missing > 0 && `The timeline no longer holds ${missing} of the steps, as it was cleared or full.`,
    !recording &&
      from === 1 &&
      log.hasDropped(session) &&
      'The timeline no longer holds the first steps, as it was cleared or full.',
    running > 0 && `It leaves out ${count(running, 'call')} that had not ended.`,
    ...(own ? notesOn(own, from) : []),
  ].filter((note) => note !== false);
  return { listed, all, notes, later: own ? numbered.slice(filmed.length).map(({ number }) => number) : [] };
}

const notesOn = ({ stopped, browserEnds, hasGap }: Recording, from: number): string[] => [
  ...[...browserEnds].filter((after) => after >= from).map((after) => `The browser ended after step ${after}.`),
  ...(hasGap ? ['Nothing was recorded while the person had control, or was asked to take it.'] : []),
  ...(stopped?.limit ? [limitText(stopped.limit)] : []),
];
