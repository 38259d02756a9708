// Words a step for the person. What was typed, read or run is left out, as any of that can hold a password.
import { hasFailed, ofKind } from '../../../protocol/observations.ts';
import { clip, count } from '../../../protocol/quote.ts';
import type { Action, Effect, NoteEnding, Step, StepResult } from '../../../protocol/steps.ts';
import type { TimelineEntry, TimelineLine } from '../../../protocol/timeline.ts';
import { formatAction, formatTarget } from '../../adapters/page/text/action-text.ts';
import { reportedEvents, requestsOf } from '../../adapters/page/text/effect-text.ts';
import { failureOf, problemsOf } from '../../adapters/page/text/step-problems.ts';
import { entersText, eventLine, requestLine, shortAddress } from '../../calls/timeline.ts';

const MAX_LINE_CHARS = 500;
const MAX_QUOTE_CHARS = 2_000;
const MAX_REQUESTS = 3;

/** For a step without an effect. Any other tool goes by its own name. */
const TITLES: Record<string, string> = {
  unknown: 'Unknown tool',
  run: 'Task',
  extract: 'Task',
  note: 'Note',
  ask_user: 'Asked you',
  respond: 'Answer to a task',
  status: 'Task status',
  abort: 'Stop a task',
  pick_element: 'Asked you to point',
  'window handoff': 'Asked you to take over',
  'window open': 'Open the browser',
  'window close': 'Close the browser',
  'window hide': 'Hide the panel',
  'window release': 'Release the browser',
  'window status': 'Browser status',
  get_html: 'Get HTML',
  fetch_url: 'Fetch',
  research_url: 'Research',
};

const HANDOFF_ENDINGS: Record<Extract<StepResult, { kind: 'handoff' }>['ending'], TimelineLine> = {
  handedBack: { text: 'You handed back', tone: 'good' },
  waiting: { text: 'You had not handed back yet', tone: 'plain' },
  left: { text: 'The request ended without a hand-back', tone: 'bad' },
  tabGone: { text: 'The tab closed before you handed back', tone: 'bad' },
};

const NOTE_STATES: Record<NoteEnding | 'waiting', TimelineLine> = {
  waiting: { text: 'Waiting for the agent’s next call', tone: 'plain' },
  delivered: { text: 'Delivered', tone: 'good' },
  withdrawn: { text: 'Withdrawn', tone: 'plain' },
  undeliverable: { text: 'Not delivered: the agent left', tone: 'bad' },
};

/** A form that is sent by GET puts what was typed in the query. A selector's `#id` is no query. */
const QUERY = /((?:\b\w+:\/\/|(?<![\w\]])\/)[^\s"?#]*)[?#][^\s"]*[^\s".,:)]/g;
/** Refs mean nothing to a person, unless one stands alone. */
const REF = /(?<=["\w]) @e\d+\b/g;

const forPerson = (text: string) => clip(text.replace(QUERY, '$1').replace(REF, ''), MAX_LINE_CHARS).toWellFormed();

export function timelineEntryOf(step: Step, session: string | undefined): TimelineEntry {
  const { n, by, tool, prompt, outcome, result, beganAt, tookMs } = step;
  const reason = failureOf(step);
  const lines = linesOf(step).map((line) => ({ ...line, text: forPerson(line.text) }));
  const settled = reason !== undefined ? 'failed' : lines.some(({ tone }) => tone === 'bad') ? 'troubled' : 'done';
  const error = outcome.status === 'failed' ? outcome.error : undefined;
  return {
    ...{ n, session, author: by.kind, tool, at: beganAt, tookMs, lines },
    ...headingOf(step),
    quote: prompt && clip(prompt, MAX_QUOTE_CHARS),
    status: outcome.status === 'running' ? 'running' : settled,
    failure: reason === undefined ? undefined : { error, reason: forPerson(reason) },
    result: result?.kind === 'task' ? clip(result.text, MAX_QUOTE_CHARS) : undefined,
  };
}

function headingOf({ tool, target, condition, effect }: Step): Pick<TimelineEntry, 'title' | 'target'> {
  if (condition) return { title: `Wait for ${condition}` };
  if (!effect) {
    const name = tool === 'window' && target ? `${tool} ${target}` : tool;
    const title = TITLES[name] ?? name.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
    return { title, target: name === tool ? target : undefined };
  }
  const { action, destination } = effect;
  const title = forPerson(sentenceOf(action, tool));
  const isNavigation = ['navigate', 'reload', 'back', 'forward', 'openTab'].includes(action.verb);
  return { title, target: isNavigation && destination ? forPerson(shortAddress(destination.url)) : undefined };
}

/** A key that types a character, and an option that `browser_fill` chose, count as typed. */
function sentenceOf(action: Action, tool: string): string {
  if (action.verb === 'press' && /^(Shift\+)?(.|Key\w|Digit\d)$/u.test(action.key))
    return formatAction({ ...action, key: 'a key' });
  if (action.verb === 'select' && entersText(tool))
    return `Chose an option${action.target ? ` in ${formatTarget(action.target)}` : ''}`;
  if (action.verb === 'openTab') return 'Opened a tab';
  return action.verb === 'closeTab' ? 'Closed a tab' : formatAction(action);
}

function linesOf(step: Step): TimelineLine[] {
  const { effect, result } = step;
  const plain = (text: string): TimelineLine => ({ text, tone: 'plain' });
  return [
    ...(result?.kind === 'handoff' ? [HANDOFF_ENDINGS[result.ending]] : []),
    ...(result?.kind === 'pick' ? [plain(`You picked ${result.element}`)] : []),
    ...(result?.kind === 'note'
      ? [...result.marks.map(({ label }) => plain(`Marked ${label}`)), NOTE_STATES[result.ending ?? 'waiting']]
      : []),
    ...(effect ? [...placeLines(effect), ...reportedEvents(effect.observations).flatMap(eventLine)].map(plain) : []),
    ...requestLines(step).map(plain),
    ...problemsOf(step).map(({ text, isLate }): TimelineLine => ({ text, isLate, tone: 'bad' })),
  ];
}

function placeLines({ action, destination, interruption }: Effect): string[] {
  if (interruption)
    return [interruption.by === 'close' ? 'The tab closed' : `The page showed ${interruption.description}`];
  const isElsewhere = destination?.kind === 'loaded' || destination?.kind === 'sameDocument';
  return isElsewhere && 'target' in action ? [`Went to ${shortAddress(destination.url)}`] : [];
}

/** A request that was pending is shown as it ended. One that then failed is among the problems instead. */
function requestLines({ effect, late = [] }: Step): string[] {
  if (!effect) return [];
  const observations = late.map(({ observation }) => observation);
  const ended = ofKind(observations, 'request.ended', 'request.failed').map(({ request }) => request);
  const requests = requestsOf(effect)
    .others.map((request) => ended.find(({ id }) => id === request.id) ?? request)
    .filter((request) => !hasFailed(request));
  const more = requests.length - MAX_REQUESTS;
  return [
    ...requests.slice(0, MAX_REQUESTS).map((request) => `Request: ${requestLine(request, effect.pageUrl)}`),
    ...(more > 0 ? [`And ${count(more, 'more request')}`] : []),
  ];
}
