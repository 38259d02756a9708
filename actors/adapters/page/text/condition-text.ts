import { quote } from '../../../../protocol/quote.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';

const MAX_CHARS = 200;

/** Completes "Waited for ...". An awaited value is left out, as it may be a password. */
export function formatCondition(args: PageArgs<'wait_for'>): string {
  const { selector, text, url, gone, count, value, checked } = args;
  if (url !== undefined) return `the address to ${gone ? 'stop matching' : 'match'} ${quote(url, MAX_CHARS)}`;
  const named = selector === undefined ? text : selector;
  if (named === undefined) return 'the network to be idle';
  const subject = selector !== undefined && /^@?e\d+$/.test(selector) ? 'an element' : quote(named, MAX_CHARS);
  const not = gone ? 'not ' : '';
  if (count !== undefined) return `the count of ${subject} ${not}to be ${count}`;
  if (value !== undefined) return `${subject} ${not}to have the expected value`;
  if (checked !== undefined) return `${subject} ${not}to be ${checked ? 'checked' : 'unchecked'}`;
  return gone ? `${subject} to go` : subject;
}
