// What an error says when a name matches several elements, or none.
import { oneLine, quote } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import { nearestMatches } from '../selectors/match.ts';
import { isName, type SelectorPart } from '../selectors/parse.ts';
import type { PageOperation } from './operation.ts';
import { roleCandidates, search, type Match } from './search.ts';

const MAX_TWINS = 10;
const MAX_SUGGESTIONS = 5;
const MAX_NAME_CHARS = 80;

/** A name has quotes of its own, which quoting it again would escape. */
export const quoteSelector = (selector: string): string =>
  selector.includes('"') ? oneLine(selector, 200) : quote(selector, 200);

/** Lists the matches, each with a ref and with the row, dialog or frame that holds it. */
export async function describeTwins(operation: PageOperation, selector: string, matches: Match[]): Promise<string> {
  const lines = matches.slice(0, MAX_TWINS).map(async (match) => {
    const { head, container } = await match.world.call('placeOf', match.id);
    const place = container ?? (match.world.frame.parent && 'a frame');
    return `  ${head} ${operation.tab.browser.refs.show(match)}${place ? ` in ${place}` : ''}`;
  });
  return [
    `${quoteSelector(selector)} matches ${matches.length} elements, so none was used:`,
    ...(await operation.awaitReply(Promise.all(lines))),
    ...(matches.length > MAX_TWINS ? [`  and ${matches.length - MAX_TWINS} more`] : []),
    'Give the ref of one, or say where it is, as in row "Order 18" >>> button "Refund".',
  ].join('\n');
}

/** A sentence with the names that are most like the one that matched nothing, if there are any. */
export async function describeNearest(operation: PageOperation, parts: SelectorPart[]): Promise<string | undefined> {
  if (!parts.some(isName)) return undefined;
  const { part, scopes = [] } = (await optional(search(operation, parts)))?.missed ?? {};
  if (!part?.query) return undefined;
  const { query } = part;
  const lists = [...new Set([query.role, 'text'])].map((role) => optional(roleCandidates(operation, scopes, role)));
  const shown = (await Promise.all(lists)).flatMap((list) => list ?? []).filter(({ reach }) => reach !== 'hidden');
  const nearest = new Map<string, Match>();
  for (const match of nearestMatches(shown, query)) {
    const { role, names, states } = match;
    const head = [role, ...(names[0] ? [quote(names[0], MAX_NAME_CHARS)] : states.filter(isHint))].join(' ');
    if (nearest.size < MAX_SUGGESTIONS && !nearest.has(head)) nearest.set(head, match);
  }
  if (!nearest.size) return undefined;
  const withStates = ({ states }: Match) => (query.states.length ? states.filter((state) => !isHint(state)) : []);
  const lines = [...nearest].map(([head, match]) =>
    [head, operation.tab.browser.refs.show(match), ...withStates(match)].join(' '),
  );
  return `Nearest${parts.length > 1 ? ` to ${quoteSelector(part.written)}` : ''}: ${lines.join(', ')}.`;
}

const isHint = (state: string) => state.startsWith('hint=');
