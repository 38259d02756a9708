import { PortholeError } from '../../protocol/errors.ts';
import type { ActivityRecord } from '../../protocol/journal.ts';
import { ofKind, type NetworkRequest, type Observation } from '../../protocol/observations.ts';
import { clip, count, oneLine, quote } from '../../protocol/quote.ts';
import { withoutQueries } from '../../protocol/redaction/addresses.ts';
import type { Redactor } from '../../protocol/redaction/redactor.ts';
import type { ToolOutput } from '../../protocol/result.ts';
import type { Action, Destination, Effect } from '../../protocol/steps.ts';
import { tools, type ToolCall } from '../../protocol/tools/catalog.ts';
import { formatAction } from '../adapters/page/text/action-text.ts';
import { formatEffect, reportedEvents, requestsOf } from '../adapters/page/text/effect-text.ts';
import { formatEvent, formatRequestTarget } from '../adapters/page/text/observation-text.ts';
import { targetOf } from './context/step.ts';

export type Activity = Pick<ActivityRecord, 'tool' | 'target' | 'effect' | 'error' | 'tookMs'>;

const MAX_CHARS = 300;
const MAX_DETAILS = 6;

/** A tool that enters text may show only these actions: the others name the key or the option that it entered. */
const VERBS_WITHOUT_INPUT: Action['verb'][] = ['fill', 'type', 'check', 'uncheck'];

export const entersText = (tool: string): boolean =>
  Object.entries(tools).some(([name, { capability }]) => name === tool && capability === 'type');

const shortened = (line: string) => clip(line, MAX_CHARS).toWellFormed();

/** A `data:` address holds a page's text, which is cut at its first space. */
export const shortAddress = (url: string, maxChars?: number): string => oneLine(url, maxChars).split(/\s/, 1).join();

/** The activity stream's record of a call. It leaves out what was typed, read or run, as any of that can hold a password. */
export function activityOf(
  call: ToolCall,
  result: ToolOutput | PortholeError,
  tookMs: number,
  redactor: Redactor,
): Activity {
  const { tool } = call;
  const named = targetOf(call);
  const target = named && redactor.report(named);
  if (result instanceof PortholeError) return { tool, target, tookMs, error: result.code };
  const lines = result.effect ? summaryOf(tool, result.effect) : [];
  const shown = lines.map((line) => shortened(withoutQueries(redactor.report(line))));
  return { tool, target, tookMs, effect: shown.join('\n') || undefined };
}

function summaryOf(tool: string, effect: Effect): string[] {
  const { action, destination, observations, pageUrl } = effect;
  const events = reportedEvents(observations);
  if (destination?.kind === 'noDocument' && action.verb !== 'openTab') {
    const [first, ...others] = events;
    return [(first && formatEvent(first)) ?? formatEffect(effect), ...others.flatMap(eventLine).slice(0, MAX_DETAILS)];
  }
  const { failed, others } = requestsOf(effect);
  const details = [
    ...(destination ? destinationLines(destination) : []),
    ...events.flatMap(eventLine),
    ...failed.map((request) => `Failed request: ${requestLine(request, pageUrl)}`),
    ...others.map((request) => `Request: ${requestLine(request, pageUrl)}`),
  ];
  const errors = ofKind(observations, 'console.error').length;
  return [
    ...(!entersText(tool) || VERBS_WITHOUT_INPUT.includes(action.verb) ? [`${formatAction(action)}.`] : []),
    ...details.slice(0, MAX_DETAILS),
    ...(errors ? [count(errors, 'console error')] : []),
  ];
}

function destinationLines(destination: Destination): string[] {
  if (destination.kind !== 'loaded' && destination.kind !== 'sameDocument') return [];
  const { status, isMocked } = destination.kind === 'loaded' ? destination : {};
  return [
    `URL: ${shortAddress(destination.url, 2_000)}`,
    ...(status === undefined ? [] : [`Status: ${status}${isMocked ? ' mocked' : ''}`]),
  ];
}

export function eventLine(event: Observation): string[] {
  if (event.kind === 'download') return [`Download: ${quote(event.name)}`];
  return event.kind === 'popup.opened' && !event.isClosed ? [`New tab ${event.tab}: ${shortAddress(event.url)}.`] : [];
}

export function requestLine(request: NetworkRequest, pageUrl: string | undefined): string {
  const { status, failure, cancelled } = request;
  const outcome = status ?? (failure ? 'failed' : cancelled ? 'cancelled' : 'pending');
  return `${formatRequestTarget(request, pageUrl)} ${outcome}${request.isMocked ? ' mocked' : ''}`;
}
