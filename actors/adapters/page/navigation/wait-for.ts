import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { ElementCheck } from '../../../../protocol/replay.ts';
import { optional } from '../cdp/session.ts';
import { pageText } from '../reading/text.ts';
import type { PageOperation } from '../tab/operation.ts';
import { parseCondition } from '../selectors/parse.ts';
import { describeNearest } from '../tab/search-text.ts';
import { Gone } from '../frames/world.ts';
import { matchesPattern } from '../text/pattern.ts';
import { oneLine, quote, squash } from '../../../../protocol/quote.ts';
import { isLoadingDocument, isNetworkIdle } from '../tab/load-state.ts';
import { checkChecked, checkCount, checkValue, checkVisible, type Sight } from './element-checks.ts';
import { recordWait, visibleCheck } from './wait-replay.ts';

export const WAIT_TIMEOUT_MS = 10_000;

const CONTEXT_CHARS = 60;

type Look = () => Promise<Sight> | Sight;

export async function waitFor(operation: PageOperation, args: PageArgs<'wait_for'>): Promise<Block[]> {
  const look = lookFor(operation, args);
  const { main } = operation.tab.frames;
  const expectsAbsence = args.gone === true || args.count === 0;
  let last: Sight = { holds: undefined, seen: 'The page is between documents' };
  // Once an element has gone it has no locator, and a ref has no other.
  const awaitsLeaving = args.gone && [args.count, args.value, args.checked].every((each) => each === undefined);
  let leaving: ElementCheck | undefined;
  do {
    // A page that has not been parsed yet lacks everything, which does not mean that anything has gone.
    if (main.pending || (expectsAbsence && isLoadingDocument(main))) {
      last = { holds: undefined, seen: `The tab is still loading ${oneLine(main.pending?.url ?? main.url)}` };
      continue;
    }
    try {
      last = await look();
      const { holds, seen, elements = [] } = last;
      if (holds === !args.gone)
        return await recordWait(operation, args, elements, leaving).then(() => [text(`${seen}.`)]);
      if (awaitsLeaving && elements[0]) leaving ??= await optional(operation.awaitReply(visibleCheck(elements[0])));
    } catch (error) {
      if (!(error instanceof Gone)) throw error;
    }
  } while (await operation.mayRetry());
  const nearest =
    last.isMissing && args.selector ? await describeNearest(operation, parseCondition(args.selector)) : undefined;
  const advice = 'See what the page shows with browser_snapshot, or wait again with a longer timeout.';
  const sentences = [`${last.seen}, after ${operation.timeoutMs} ms.`, nearest ?? [], advice];
  throw new PortholeError('TIMEOUT', sentences.flat().join(' '));
}

function lookFor(operation: PageOperation, args: PageArgs<'wait_for'>): Look {
  const { selector, text, url, networkIdle, gone = false, count, value, checked } = args;
  const checks = [
    count !== undefined && ((target: string) => checkCount(operation, target, count)),
    value !== undefined && ((target: string) => checkValue(operation, target, value)),
    checked !== undefined && ((target: string) => checkChecked(operation, target, checked)),
  ].filter((check) => typeof check === 'function');
  const [check = (target: string) => checkVisible(operation, target, gone), another] = checks;
  // Some models fill in every option, so an empty `value` without a selector is no check.
  if (another || (!selector && (count !== undefined || value || checked !== undefined)))
    throw new PortholeError('INVALID_ARGUMENT', 'Give a selector with one of count, value and checked.');
  const looks = [
    selector && (() => check(selector)),
    text && (() => lookForText(operation, squash(text))),
    url && (() => lookAtUrl(operation, url)),
    networkIdle && (() => lookAtNetwork(operation)),
  ].filter((look) => typeof look === 'function');
  if (looks[0] && !looks[1]) return looks[0];
  throw new PortholeError('INVALID_ARGUMENT', 'Give exactly one of selector, text, url and networkIdle.');
}

async function lookForText(operation: PageOperation, wanted: string) {
  const all = squash(await pageText(operation, await operation.world(), undefined, 'text'));
  const at = all.toLowerCase().indexOf(wanted.toLowerCase());
  if (at < 0) return { holds: false, seen: `The page does not show ${quote(wanted, 200)}` };
  const around = all.slice(Math.max(0, at - CONTEXT_CHARS), at + wanted.length + CONTEXT_CHARS);
  return { holds: true, seen: `The page shows ${quote(wanted, 200)}, in ${quote(around, 400)}` };
}

function lookAtUrl({ tab, shown }: PageOperation, pattern: string) {
  const { main } = tab.frames;
  shown.splice(0, Infinity, ...tab.log.since(0, 'navigation'));
  return {
    holds: matchesPattern(tab.browser.maskSecrets(main.url), pattern) && !isLoadingDocument(main),
    seen: `The URL is ${oneLine(main.url)}`,
  };
}

function lookAtNetwork({ tab }: PageOperation) {
  if (isNetworkIdle(tab)) return { holds: true, seen: 'The network is idle' };
  const [open] = tab.network.open.filter(({ type }) => type !== 'WebSocket');
  return { holds: false, seen: `The network is busy${open ? ` with ${oneLine(open.url)}` : ''}` };
}
