// What a step caused, as the lines of a report.
import { hasFailed, ofKind, type Observation } from '../../../protocol/observations.ts';
import { count, oneLine, quote } from '../../../protocol/quote.ts';
import type { ChangedLine, Effect, Step, StepResult } from '../../../protocol/steps.ts';
import { reportedEvents, requestsOf } from '../../adapters/page/text/effect-text.ts';
import { formatRequest } from '../../adapters/page/text/observation-text.ts';
import { failureOf, problemsOf } from '../../adapters/page/text/step-problems.ts';
import { enteredIn, withoutRefs } from './captions.ts';

const MAX_CHANGES = 5;

export interface Line {
  kind: 'failure' | 'problem' | 'late' | 'page' | 'request' | 'event' | 'appeared' | 'changed' | 'went';
  /** One line, which may hold a page's words. */
  text: string;
}

export const isTrouble = ({ kind }: Line): boolean => kind === 'failure' || kind === 'problem' || kind === 'late';

const CHANGES: Record<ChangedLine['sign'], Line['kind']> = {
  '+': 'appeared',
  '~': 'changed',
  '>': 'changed',
  '-': 'went',
};

const HANDOFFS: Record<Extract<StepResult, { kind: 'handoff' }>['ending'], string> = {
  handedBack: 'The person handed it back.',
  waiting: 'The person had not handed it back yet.',
  left: 'The person left without handing it back.',
  tabGone: 'The tab closed.',
};

const lines = (kind: Line['kind'], texts: (string | false | undefined)[]): Line[] =>
  texts.flatMap((text) => (text ? { kind, text: oneLine(text, 1_000) } : []));

export const problemLines = (step: Step): Line[] =>
  problemsOf(step).flatMap(({ text, isLate }) => lines(isLate ? 'late' : 'problem', [text.split('\n', 1).join()]));

export function linesOf(step: Step): Line[] {
  const { effect, result, late = [] } = step;
  const failure = failureOf(step);
  return [
    ...lines('failure', [failure && withoutRefs(failure.replaceAll('\n', ' '))]),
    ...problemLines(step),
    ...lines('event', [
      result?.kind === 'task' && quote(result.text, 600),
      result?.kind === 'handoff' && HANDOFFS[result.ending],
    ]),
    ...(effect
      ? effectLines(
          effect,
          late.map(({ observation }) => observation),
          enteredIn(step),
        )
      : []),
  ];
}

function effectLines(effect: Effect, late: Observation[], entered: string | undefined): Line[] {
  const { action, destination, diff, interruption, pageUrl } = effect;
  const lateRequests = ofKind(late, 'request.ended', 'request.failed').map(({ request }) => request);
  // A request that was pending when the step ended is shown as it ended.
  const requests = requestsOf(effect)
    .others.map((request) => lateRequests.find(({ id }) => id === request.id) ?? request)
    .filter((request) => !hasFailed(request));
  // The step's sentence has the address that it opened.
  const isOpened = action.verb === 'navigate' || action.verb === 'openTab';
  // The sentence has what was filled in too. A field that shows something else, or is invalid, is still news.
  const filled = action.verb === 'fill' && entered ? action.target.ref : undefined;
  const isEcho = ({ ref, states }: ChangedLine) =>
    filled && ref === filled && !states.includes(' invalid') && (!entered?.startsWith('"') || states.includes(entered));
  const changed = diff?.lines.filter((line) => !isEcho(line)) ?? [];
  const changes = changed.slice(0, MAX_CHANGES);
  const omitted = (diff?.omittedLines ?? 0) + changed.length - changes.length;
  return [
    ...lines('page', [
      destination?.kind === 'loaded' &&
        [!isOpened && destination.url, destination.status, destination.title && quote(destination.title, 200)]
          .filter(Boolean)
          .join(' '),
      destination?.kind === 'sameDocument' && destination.url,
      destination?.kind === 'loading' && `${destination.url} (still loading)`,
    ]),
    ...lines(
      'request',
      requests.map((request) => formatRequest(request, pageUrl)),
    ),
    ...lines('event', [
      interruption &&
        (interruption.by === 'close' ? 'The tab closed.' : `The page showed ${interruption.description}.`),
      ...reportedEvents(effect.observations).map(eventText),
      ...(diff?.documents ?? []).flatMap(({ validationMessages, transient }) => [
        ...validationMessages.map((message) => withoutRefs(`The form refused ${message}`)),
        ...transient.map((head) => `Shown for a moment: ${head}`),
      ]),
    ]),
    ...changes.flatMap(({ sign, head, states }) => lines(CHANGES[sign], [head + states])),
    ...lines('event', [omitted > 0 && `${count(omitted, 'more change')}.`]),
  ];
}

function eventText(event: Observation): string | undefined {
  if (event.kind === 'download') return `Downloaded ${quote(event.name)}.`;
  if (event.kind === 'fileChooser') return 'A file chooser opened.';
  return event.kind === 'popup.opened' ? `A new tab opened: ${event.url}` : undefined;
}
