import { PortholeError } from '../../protocol/errors.ts';
import type { ActivityRecord } from '../../protocol/journal.ts';
import { ofKind, type NetworkRequest, type Observation } from '../../protocol/observations.ts';
import { clip, count, oneLine, quote } from '../../protocol/quote.ts';
import { maskAddresses, withoutQueries } from '../../protocol/redaction/addresses.ts';
import type { Redactor } from '../../protocol/redaction/redactor.ts';
import type { ToolOutput } from '../../protocol/result.ts';
import type { Action, Destination, Effect, Step } from '../../protocol/steps.ts';
import { tools, type ToolCall } from '../../protocol/tools/catalog.ts';
import { formatAction } from '../adapters/page/text/action-text.ts';
import { formatEffect, reportedEvents, requestsOf } from '../adapters/page/text/effect-text.ts';
import { formatEvent, formatRequestTarget } from '../adapters/page/text/observation-text.ts';

export type Activity = Pick<ActivityRecord, 'tool' | 'target' | 'effect' | 'error' | 'tookMs'>;

const MAX_CHARS = 300;
const MAX_DETAILS = 6;

/** A tool that enters text may show only these actions: the others name the key or the option that it entered. */
const VERBS_WITHOUT_INPUT: Action['verb'][] = ['fill', 'type', 'check', 'uncheck'];

const entersText = (tool: string) =>
  Object.entries(tools).some(([name, { capability }]) => name === tool && capability === 'type');

const shortened = (line: string) => clip(line, MAX_CHARS).toWellFormed();

/** A `data:` address holds a page's text, which is cut at its first space. */
const shortAddress = (url: string, maxChars?: number) => oneLine(url, maxChars).split(/\s/, 1).join();

/** The selector, address or window action that a call names, without credentials. */
export function targetOf({ tool, args }: ToolCall): string | undefined {
  if ('selector' in args) return args.selector && shortened(maskAddresses(args.selector));
  // An address may be given without its scheme, and a user name is recognised by the slashes before it.
  if ('url' in args) return args.url && shortened(maskAddresses(`//${args.url}`).slice(2));
  return tool === 'window' ? args.action : undefined;
}

export function stepOf(
  call: ToolCall,
  result: ToolOutput | PortholeError,
  { beganAt, endedAt }: { beganAt: number; endedAt: number },
): Step {
  const step = { tool: call.tool, target: targetOf(call), beganAt, tookMs: endedAt - beganAt };
  if (result instanceof PortholeError) return { ...step, outcome: { status: 'failed', error: result.code } };
  return { ...step, outcome: { status: 'done' }, effect: result.effect };
}

/** The timeline's record of a step. It leaves out what was typed, read or run, as any of that can hold a password. */
export function activityOf(step: Step, redactor: Redactor): Activity {
  const { tool, tookMs, outcome, effect } = step;
  const target = step.target && redactor.report(step.target);
  if (outcome.status === 'failed') return { tool, target, tookMs, error: outcome.error };
  const lines = effect ? summaryOf(tool, effect) : [];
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
  const status = destination.kind === 'loaded' ? destination.status : undefined;
  return [`URL: ${shortAddress(destination.url, 2_000)}`, ...(status === undefined ? [] : [`Status: ${status}`])];
}

function eventLine(event: Observation): string[] {
  if (event.kind === 'download') return [`Download: ${quote(event.name)}`];
  return event.kind === 'popup.opened' && !event.isClosed ? [`New tab ${event.tab}: ${shortAddress(event.url)}.`] : [];
}

function requestLine(request: NetworkRequest, pageUrl: string | undefined): string {
  const { status, failure, cancelled } = request;
  const outcome = status ?? (failure ? 'failed' : cancelled ? 'cancelled' : 'pending');
  return `${formatRequestTarget(request, pageUrl)} ${outcome}`;
}
