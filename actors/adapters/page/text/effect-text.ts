// The one place where an effect becomes the text of a reply.
import {
  hasFailed,
  isApiRequest,
  isPending,
  ofKind,
  type NetworkRequest,
  type Observation,
} from '../../../../protocol/observations.ts';
import { count, oneLine, quote } from '../../../../protocol/quote.ts';
import { text, type ToolOutput } from '../../../../protocol/result.ts';
import type { Destination, DocumentChanges, Effect, LoadedPage, PageDiff } from '../../../../protocol/steps.ts';
import { formatAction } from './action-text.ts';
import { formatEvent, formatProblem, formatRequest, formatSocketMessage } from './observation-text.ts';
import { HTTP_AUTH_ADVICE } from './prompt-text.ts';

const WARNINGS: Record<LoadedPage['warnings'][number], string> = {
  httpAuth: `The server asks for a user name and a password. ${HTTP_AUTH_ADVICE}`,
  pdf: 'This is a PDF. Read it with browser_get_text, see it with browser_screenshot, or save it with browser_downloads.',
  unresponsive: 'The page is busy and does not answer yet.',
  stillParsing: 'The page is still loading, so parts of it may be missing.',
  captcha: 'The page seems to show a CAPTCHA. Ask the person to solve it: browser_window, action handoff.',
};

export const outputOf = (effect: Effect): ToolOutput => ({ content: [text(formatEffect(effect))], effect });

export const dialogNotice = (description: string): string =>
  `The page shows ${description}. Answer it with browser_dialog.`;

export function formatEffect(effect: Effect): string {
  const { action, notes = [], destination, diff, interruption, pageUrl = '' } = effect;
  const events = reportedEvents(effect.observations).flatMap((event) => formatEvent(event) ?? []);
  if (destination?.kind === 'noDocument') {
    const stays = `The tab still shows ${oneLine(pageUrl)}.`;
    if (events.length) return [...events, stays].join('\n');
    return `${oneLine(destination.url)} answered ${destination.status} without a page. ${stays}`;
  }
  const isScroll = action.verb === 'scroll';
  const lines = [
    ...(interruption ? [interruption.by === 'close' ? 'The tab closed.' : dialogNotice(interruption.description)] : []),
    ...(destination ? destinationLines(destination) : []),
    ...(diff?.title === undefined ? [] : [`Title: ${quote(diff.title, 200)}`]),
    ...events,
    ...problemLines(effect),
    ...requestsOf(effect).others.map((request) => `Request: ${formatRequest(request, pageUrl)}`),
    ...socketLines(effect),
    ...(diff ? diffLines(diff, isScroll) : []),
  ];
  if (diff && !lines.length && !isScroll) lines.push(...noChangeLines(diff.documents));
  return [`${formatAction(action)}.`, ...notes, ...lines].join('\n');
}

/** The pop-ups, downloads and the like that get a line, without repeats. */
export function reportedEvents(observations: Observation[]): Observation[] {
  const byLine = new Map(observations.map((each) => [formatEvent(each), each]));
  byLine.delete(undefined);
  return [...byLine.values()];
}

/** Orders requests for a report: a missing icon must not crowd out the API call that failed. */
export const apiRequestsFirst = (one: NetworkRequest, other: NetworkRequest): number =>
  Number(isApiRequest(other)) - Number(isApiRequest(one));

export const pendingFirst = (one: NetworkRequest, other: NetworkRequest): number =>
  Number(isPending(other)) - Number(isPending(one));

/** An effect's requests, in the order in which they are shown. */
export function requestsOf({ observations }: Effect): { failed: NetworkRequest[]; others: NetworkRequest[] } {
  const requests = ofKind(observations, 'request.began').map(({ request }) => request);
  return {
    failed: requests.filter(hasFailed).sort(apiRequestsFirst),
    others: requests.filter((request) => !hasFailed(request)).sort(pendingFirst),
  };
}

function destinationLines(destination: Exclude<Destination, { kind: 'noDocument' }>): string[] {
  const { url } = destination;
  switch (destination.kind) {
    case 'loading':
      return [`Still loading ${oneLine(url)}. Wait for it with browser_wait_for.`];
    case 'unreachable':
      return [`Could not load ${oneLine(url)}: ${destination.failure ?? 'the request failed'}.`];
    case 'sameDocument':
      return [`URL: ${oneLine(url, 2_000)}`];
    case 'loaded':
      return [
        `URL: ${oneLine(url, 2_000)}`,
        ...(destination.status === undefined
          ? []
          : [`Status: ${destination.status}${destination.isMocked ? ' mocked' : ''}`]),
        `Title: ${quote(destination.title, 200)}`,
        ...destination.warnings.map((warning) => WARNINGS[warning]),
      ];
  }
}

function socketLines({ observations, totals, pageUrl }: Effect): string[] {
  const messages = ofKind(observations, 'socket.message');
  const { socketMessages = 0 } = totals ?? {};
  return [
    ...messages.map((message) => formatSocketMessage(message, pageUrl)),
    ...(socketMessages > messages.length ? [`${socketMessages} socket messages in all: see browser_network.`] : []),
  ];
}

function problemLines({ observations, totals, pageUrl }: Effect): string[] {
  const failed = ofKind(observations, 'request.began')
    .filter(({ request }) => hasFailed(request))
    .sort((one, other) => apiRequestsFirst(one.request, other.request));
  const errors = ofKind(observations, 'console.error');
  const others = ofKind(observations, 'cookie.refused', 'socket.closed');
  const { failedRequests = 0, consoleErrors = 0 } = totals ?? {};
  return [
    ...[...failed, ...errors, ...others].map((problem) => formatProblem(problem, pageUrl)),
    ...(failedRequests > failed.length ? [`${failedRequests} requests failed in all: see browser_network.`] : []),
    ...(consoleErrors > errors.length ? [`${consoleErrors} errors in all: see browser_console.`] : []),
  ];
}

function diffLines({ documents, lines, omittedLines }: PageDiff, isScroll: boolean): string[] {
  return [
    ...documents.flatMap(({ validationMessages, transient, scrolledTo }) => [
      ...validationMessages.map((message) => `The form refused ${message}`),
      ...(scrolledTo && !isScroll ? [`Scrolled to x=${scrolledTo[0]} y=${scrolledTo[1]}.`] : []),
      ...transient.map((head) => `Shown for a moment: ${head}`),
    ]),
    ...lines.map(formatChange),
    ...(omittedLines ? [`And ${count(omittedLines, 'more line')}: see browser_snapshot.`] : []),
  ];
}

export const formatChange = ({ sign, head, ref, states }: PageDiff['lines'][number]): string =>
  `${sign} ${head}${ref ? ` ${ref}` : ''}${states}`;

function noChangeLines(documents: DocumentChanges[]): string[] {
  const has = (reason: keyof DocumentChanges['unseen']) => documents.some(({ unseen }) => unseen[reason]);
  let sentence = `Nothing changed${has('ticking') ? ', apart from what was already updating by itself' : ''}.`;
  if (has('editor')) sentence = "The editor's text changed, in a way that only browser_screenshot may show.";
  else if (has('size')) sentence = 'Nothing changed near it. The page is too large to compare as a whole.';
  else if (has('styling')) sentence = 'Nothing changed in any text or control, only in markup or styling.';
  if (has('timer')) sentence += ' The page has set a timer: if you expect more, use browser_wait_for.';
  return [sentence, ...documents.flatMap(({ traces }) => traces)];
}
