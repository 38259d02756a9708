// Chooses the steps that make up a test, and the checks of each that are worth asserting.
import { isPending, ofKind } from '../../../protocol/observations.ts';
import type { Check } from '../../../protocol/replay.ts';
import type { Step } from '../../../protocol/steps.ts';
import { failureOf } from '../../adapters/page/text/step-problems.ts';

export interface Planned {
  step: Step;
  /** The steps that answered the dialogs which this one opened. */
  answers: Step[];
  checks: Check[];
  /** A dev server sent new code after this step, so what the step showed may no longer be so. */
  isOutdated: boolean;
}

const isGoto = ({ replay }: Step) => replay?.inputs[0]?.kind === 'goto';

const isWait = ({ tool }: Step) => tool === 'wait_for';

/** The step did something to its page, or waited for it. */
export const usesPage = (step: Step): boolean =>
  isWait(step) || (step.replay !== undefined && step.effect !== undefined);

export function plan(all: readonly Step[]): Planned[] {
  const steps = all.filter(({ outcome }) => outcome.status === 'done');
  const planned: Planned[] = [];
  for (const [index, step] of steps.entries()) {
    const later = steps.slice(index + 1).filter(({ tab }) => tab === step.tab);
    const next = later.find(usesPage);
    const previous = planned.findLast((each) => each.step.tab === step.tab && each.step.effect);
    // A wrong address that was tried and left is a failed attempt too.
    if (step.tool === 'navigate' && failureOf(step) && next && isGoto(next)) continue;
    if (step.tool === 'dialog' && previous) {
      previous.answers.push(step);
      previous.checks = checksOf(step);
      continue;
    }
    const version = later.findLast(({ replay }) => replay)?.replay?.codeVersion ?? step.replay?.codeVersion;
    const isOutdated = step.replay?.codeVersion !== version && !isWait(step);
    const awaited = next && isWait(next) ? checksOf(next).map(textOf) : [];
    const checks = isOutdated
      ? []
      : checksOf(step).filter((check) => !textOf(check) || !awaited.includes(textOf(check)));
    if (step.tool !== 'snapshot')
      planned.push({ step, answers: [], checks, isOutdated: isOutdated && checksOf(step).length > 0 });
    else if (isLastLook(later) && !isAsserted(planned, step))
      planned.push({ step, answers: [], checks, isOutdated: false });
  }
  return planned;
}

/** What a check is about, so that an action does not assert what the wait after it does. */
const textOf = (check: Check) => ('text' in check ? check.text : check.kind === 'visible' && check.target.at(-1)?.text);

function checksOf({ replay, effect }: Step): Check[] {
  const requests = ofKind(effect?.observations ?? [], 'request.began');
  // While a request is under way, a page shows what a faster run would never catch.
  const isUnderWay = requests.some(({ request }) => isPending(request) && !request.isStreaming);
  const [goto] = replay?.inputs.filter((input) => input.kind === 'goto') ?? [];
  const isPlainArrival = (url: string) => effect?.action.verb === 'reload' || URL.parse(goto?.url ?? '')?.href === url;
  return (replay?.checks ?? []).filter((check) => (check.kind === 'url' ? !isPlainArrival(check.url) : !isUnderWay));
}

/** Whether a snapshot is the agent's last look at its page, and so how it judged the outcome. */
function isLastLook(later: Step[]): boolean {
  const next = later.find((step) => usesPage(step) || step.tool === 'snapshot');
  return !next || isGoto(next) || next.tool === 'reload';
}

/** Whether the step before a snapshot has already asserted something that the page shows. */
const isAsserted = (planned: Planned[], { tab }: Step) =>
  planned.findLast(({ step }) => step.tab === tab && usesPage(step))?.checks.some((check) => 'target' in check) ??
  false;
