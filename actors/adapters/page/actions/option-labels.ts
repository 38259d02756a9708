import { PortholeError } from '../../../../protocol/errors.ts';
import { quote, squash } from '../../../../protocol/quote.ts';
import type { Option } from '../in-page/options.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { formatOptions, MAX_LISTED_OPTIONS } from '../text/action-text.ts';
import type { Target } from './actionability.ts';

/** How long a list that lacks the option must stay the same before it counts as complete. */
export const LIST_TIMEOUT_MS = 1_000;

/** An exact label wins over a value, then a label in another case, then an alias that only one option has. */
export function optionFor(options: Option[], wanted: string): Option | undefined {
  const label = squash(wanted);
  const isSame = (name: string) => name.toLowerCase() === label.toLowerCase();
  const [aliased, second] = options.filter(({ aliases }) => aliases.some(isSame));
  return (
    options.find((option) => option.label === label) ??
    options.find((option) => option.value === wanted) ??
    options.find((option) => isSame(option.label)) ??
    (second ? undefined : aliased)
  );
}

export function missing(operation: PageOperation, field: Target, wanted: string, labels: string[]): PortholeError {
  const isNear = (label: string) => Number(label.toLowerCase().includes(wanted.toLowerCase()));
  const listed =
    labels.length > MAX_LISTED_OPTIONS ? labels.toSorted((one, other) => isNear(other) - isNear(one)) : labels;
  const none = `${operation.action ? 'It was clicked, and showed' : 'It has'} none. Take a browser_snapshot.`;
  const rest = labels.length ? `It has ${formatOptions(listed)}. Choose one of those.` : none;
  return new PortholeError(
    'ELEMENT_NOT_FOUND',
    `${labelOf(operation, field)} has no option ${quote(wanted, 100)}. ${rest}`,
  );
}
