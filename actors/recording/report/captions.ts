// A step in one sentence for a person, who has no use for refs or tab ids.
import { clip, oneLine, quote } from '../../../protocol/quote.ts';
import type { Effect, Step } from '../../../protocol/steps.ts';
import { formatAction, formatTarget, formatUser } from '../../adapters/page/text/action-text.ts';
import { failureOf, problemsOf } from '../../adapters/page/text/step-problems.ts';
import type { Caption } from '../../adapters/page/video.ts';

const MAX_CAPTION_CHARS = 300;

/** A text as `quote` writes it. */
const QUOTED = /("(?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[\da-f]{4})*")/u;

/** The tools that report no action, but whose steps change the page or are part of what a report proves. */
const ALWAYS_LISTED = ['wait_for', 'screenshot', 'audit', 'activate_tab', 'evaluate', 'clipboard'];

const TEXT_INPUTS = ['fill', 'type', 'paste'];

/** What a step did and what it tried, for tools that report no action. */
const VERBS: Partial<Record<string, [done: string, tried: string]>> = {
  wait_for: ['Waited for', 'wait for'],
  screenshot: ['Took a screenshot', 'take a screenshot'],
  audit: ['Audited the page', 'audit the page'],
  activate_tab: ['Switched tabs', 'switch tabs'],
  evaluate: ['Ran a script in the page', 'run a script in the page'],
  clipboard: ['Used the clipboard', 'use the clipboard'],
  navigate: ['Opened', 'open'],
  new_tab: ['Opened a new tab', 'open a new tab'],
  close_tab: ['Closed a tab', 'close a tab'],
  press_key: ['Pressed a key', 'press a key'],
  dialog: ['Answered a dialog', 'answer a dialog'],
  select: ['Selected in', 'select in'],
  type: ['Typed into', 'type into'],
  ...Object.fromEntries(['click', 'fill', 'hover', 'drag', 'scroll', 'upload'].map((tool) => [tool, [tool, tool]])),
};

/** The recorder's own calls, and the person's notes to an agent, are no part of what was done in the browser. */
export const isOfFlow = ({ tool }: Pick<Step, 'tool'>): boolean => tool !== 'record' && tool !== 'note';

/** Whether a step that has ended belongs in a report. Looking at a page does not, unless that failed. */
export function isListed({ tool, effect, result, outcome }: Step): boolean {
  if (!isOfFlow({ tool }) || outcome.status === 'running') return false;
  return effect !== undefined || result !== undefined || outcome.status === 'failed' || ALWAYS_LISTED.includes(tool);
}

export const withoutRefs = (line: string): string =>
  line
    .split(QUOTED)
    .map((part, index) => (index % 2 ? part : part.replace(/ @e\d+/g, '')))
    .join('');

/** Splits a sentence into Porthole's own words and the texts that it quotes, without their escapes. */
export const partsOf = (sentence: string): { text: string; isQuoted: boolean }[] =>
  sentence
    .split(QUOTED)
    .map((part, index) => ({
      text: index % 2 ? oneLine(String(JSON.parse(part)), Infinity) : part,
      isQuoted: index % 2 === 1,
    }))
    .filter(({ text, isQuoted }) => text || isQuoted);

export function sentenceOf(step: Step): string {
  const { tool, effect, result, outcome, prompt } = step;
  if (result?.kind === 'handoff') return `Handed the tab to the person${prompt ? `: ${quote(prompt, 200)}` : ''}`;
  if (result?.kind === 'pick') return `The person picked ${withoutRefs(result.element)}`;
  if (result?.kind === 'task') return `Ran the task ${quote(prompt ?? '', 200)}`;
  if (effect) return withoutRefs(actionSentence(effect, enteredIn(step)));
  const [done, tried] = VERBS[tool] ?? [`Called ${tool}`, `call ${tool}`];
  const subject = subjectOf(step);
  return `${outcome.status === 'failed' ? `Tried to ${tried}` : done}${subject && ` ${subject}`}`;
}

function subjectOf({ tool, target, condition }: Step): string {
  if (condition) return condition;
  if (target === undefined) return tool === 'wait_for' ? 'the page' : '';
  if (/^@?e\d+$/.test(target)) return tool === 'screenshot' ? 'of an element' : 'an element';
  return `${tool === 'screenshot' ? 'of ' : ''}${quote(target, 200)}`;
}

/** What a step put in a field: the text in quotes, or `a secret`. */
export function enteredIn({ replay }: Step): string | undefined {
  const [value] =
    replay?.inputs.flatMap((input) => (TEXT_INPUTS.includes(input.kind) && 'value' in input && input.value) || []) ??
    [];
  return value && ('text' in value ? quote(value.text, 120) : 'a secret');
}

function actionSentence({ action, destination }: Effect, entered: string | undefined): string {
  if (entered && action.verb === 'fill') return `Filled ${formatTarget(action.target)} with ${entered}`;
  if (entered && action.verb === 'type')
    return `Typed ${entered} into ${formatTarget(action.target)}${action.submitted ? ' and pressed Enter' : ''}`;
  const address = destination && quote(destination.url, 200);
  if (action.verb === 'navigate' && address) return `Opened ${address}`;
  if (action.verb === 'openTab')
    return `Opened a new tab${action.user ? ` as ${formatUser(action.user)}` : ''}${address ? ` at ${address}` : ''}`;
  if (action.verb === 'emulate') return formatAction(action).replace(/^[^:]*:/, 'Emulated');
  if (action.verb === 'closeTab') return 'Closed a tab';
  // Keys that are pressed one by one may spell a password.
  if (action.verb === 'press' && /^(Shift\+)?(.|Key\w|Digit\d)$/u.test(action.key))
    return formatAction({ ...action, key: 'a key' });
  return formatAction(action);
}

export function captionOf(step: Step, number: number): Caption {
  const text = partsOf(sentenceOf(step))
    .map(({ text, isQuoted }) => (isQuoted ? `“${text}”` : text))
    .join('');
  const problem = failureOf(step) ? 'Failed' : problemsOf(step)[0]?.text.split(QUOTED, 1).join().trim();
  return {
    number,
    text: clip(text, MAX_CAPTION_CHARS),
    byPerson: step.by.kind === 'person',
    problem: problem && clip(problem, MAX_CAPTION_CHARS),
  };
}
