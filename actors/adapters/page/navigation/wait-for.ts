import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { pageText } from '../reading/text.ts';
import type { PageOperation } from '../tab/operation.ts';
import { find, labelOf } from '../tab/locate.ts';
import { Gone } from '../frames/world.ts';
import { matchesPattern } from '../text/pattern.ts';
import { oneLine, quote, squash } from '../../../../protocol/quote.ts';
import { isLoadingDocument, isNetworkIdle } from '../tab/load-state.ts';

export const WAIT_TIMEOUT_MS = 10_000;

const CONTEXT_CHARS = 60;

/** One poll of the condition: whether it holds, and a sentence about what was seen. */
type Look = () => Promise<{ present: boolean; seen: string }> | { present: boolean; seen: string };

export async function waitFor(operation: PageOperation, args: PageArgs<'wait_for'>): Promise<Block[]> {
  const look = lookFor(operation, args);
  const { main } = operation.tab.frames;
  let seen = 'The page is between documents';
  do {
    // A page that has not been parsed yet lacks everything, which does not mean that anything has gone.
    if (main.pending || (args.gone && isLoadingDocument(main))) {
      seen = `The tab is still loading ${oneLine(main.pending?.url ?? main.url)}`;
      continue;
    }
    try {
      const result = await look();
      if (result.present !== Boolean(args.gone)) return [text(`${result.seen}.`)];
      seen = result.seen;
    } catch (error) {
      if (!(error instanceof Gone)) throw error;
    }
  } while (await operation.mayRetry());
  const advice = 'See what the page shows with browser_snapshot, or wait again with a longer timeout.';
  throw new PortholeError('TIMEOUT', `${seen}, after ${operation.timeoutMs} ms. ${advice}`);
}

function lookFor(operation: PageOperation, { selector, text, url, networkIdle, gone }: PageArgs<'wait_for'>): Look {
  const looks = [
    selector && (() => lookForElement(operation, selector, gone)),
    text && (() => lookForText(operation, squash(text))),
    url && (() => lookAtUrl(operation, url)),
    networkIdle && (() => lookAtNetwork(operation)),
  ].filter((look) => typeof look === 'function');
  if (looks[0] && !looks[1]) return looks[0];
  throw new PortholeError('INVALID_ARGUMENT', 'Give exactly one of selector, text, url and networkIdle.');
}

async function lookForElement(operation: PageOperation, selector: string, gone = false) {
  const element = await find(operation, selector).catch((error: unknown) => {
    if (gone && error instanceof PortholeError && error.code === 'STALE_REF') return undefined;
    throw error;
  });
  if (element?.visible) return { present: true, seen: `${labelOf(operation, element)} is visible` };
  return { present: false, seen: `${quote(selector, 200)} is ${element ? 'hidden' : 'not in the page'}` };
}

async function lookForText(operation: PageOperation, wanted: string) {
  const all = squash(await pageText(operation, await operation.world(), undefined, 'text'));
  const at = all.toLowerCase().indexOf(wanted.toLowerCase());
  if (at < 0) return { present: false, seen: `The page does not show ${quote(wanted, 200)}` };
  const around = all.slice(Math.max(0, at - CONTEXT_CHARS), at + wanted.length + CONTEXT_CHARS);
  return { present: true, seen: `The page shows ${quote(wanted, 200)}, in ${quote(around, 400)}` };
}

function lookAtUrl({ tab, shown }: PageOperation, pattern: string) {
  const { main } = tab.frames;
  shown.splice(0, Infinity, ...tab.log.since(0, 'navigation'));
  return {
    present: matchesPattern(tab.browser.maskSecrets(main.url), pattern) && !isLoadingDocument(main),
    seen: `The URL is ${oneLine(main.url)}`,
  };
}

function lookAtNetwork({ tab }: PageOperation) {
  if (isNetworkIdle(tab)) return { present: true, seen: 'The network is idle' };
  const [open] = tab.network.open.filter(({ type }) => type !== 'WebSocket');
  return { present: false, seen: `The network is busy${open ? ` with ${oneLine(open.url)}` : ''}` };
}
