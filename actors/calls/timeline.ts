import { PortholeError } from '../../protocol/errors.ts';
import type { ActivityRecord } from '../../protocol/journal.ts';
import type { Block } from '../../protocol/result.ts';
import { tools, type ToolCall } from '../../protocol/tools/catalog.ts';
import type { Capability } from '../../protocol/tools/definition.ts';

const MAX_CHARS = 300;
const MAX_EFFECTS = 6;

/** The lines of an answer that hold no text of the page's, up to where a body or advice to the agent begins. */
const EFFECTS = /^(URL: \S+|Status: \d+|(Failed request|Request): \S+ \S+ \w+|New tab \w+: \S+|Download: ".*")/;

const clip = (words: string) =>
  words
    .replace(/\/\/[^/\s]*@/g, '//')
    .slice(0, MAX_CHARS)
    .toWellFormed();

/** What the timeline may know of a call. What was typed, read or run is left out, as any of it can hold a password. */
export function activityOf(
  { tool, args }: ToolCall,
  outcome: Block[] | PortholeError,
): Pick<ActivityRecord, 'tool' | 'target' | 'effect' | 'error'> {
  const named =
    'selector' in args ? args.selector : 'url' in args ? args.url : tool === 'window' ? args.action : undefined;
  const target = named && clip(named);
  if (outcome instanceof PortholeError) return { tool, target, error: outcome.code };
  const [first] = outcome;
  return {
    tool,
    target,
    effect: (first?.type === 'text' && effectIn(first.text, tools[tool].capability)) || undefined,
  };
}

function effectIn(answer: string, capability: Capability): string {
  if (!['navigate', 'click', 'scroll', 'type', 'upload'].includes(capability)) return '';
  const [sentence = '', ...rest] = answer.split('\n');
  // What a key or a choice did is told with that key or choice.
  const isTellable = capability !== 'type' || /^(Filled|Typed into|Checked|Unchecked) /.test(sentence);
  const effects = rest.flatMap((line) => EFFECTS.exec(line)?.[0] ?? []).slice(0, MAX_EFFECTS);
  const errors = rest.filter((line) => line.startsWith('Console ')).length;
  return [
    ...(isTellable ? [sentence] : []),
    ...effects,
    ...(errors ? [`${errors} console error${errors > 1 ? 's' : ''}`] : []),
  ]
    .map((line) => clip(line.replace(/([/\w])[?#]\S+/g, '$1')))
    .join('\n');
}
