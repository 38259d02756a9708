import { PortholeError } from '../../protocol/errors.ts';
import type { ActivityRecord } from '../../protocol/journal.ts';
import type { Block } from '../../protocol/result.ts';
import { tools, type ToolCall } from '../../protocol/tools/catalog.ts';

const MAX_CHARS = 300;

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
  const told = ['navigate', 'click', 'scroll'].includes(tools[tool].capability) && first?.type === 'text';
  return { tool, target, effect: told ? clip(first.text.split('\n', 1).join()) : undefined };
}
