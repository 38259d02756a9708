import { resolveAddress } from '../../../protocol/address.ts';
import { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { text, type Block } from '../../../protocol/result.ts';
import type { WebCall } from '../../../protocol/tools/web-tools.ts';
import { pageOfText } from '../../../protocol/paging.ts';
import { oneLine } from '../../../protocol/quote.ts';
import type { Caller } from '../context/call.ts';
import { readUrl } from '../../adapters/web/read-url.ts';

const MAX_FETCHES = 8;

const fetching = new WeakMap<object, number>();

/** Both go by the network and the rules of the workspace that the agent named, whichever browser it has. */
export async function runWebTool({ tool, args }: WebCall, caller: Caller, cancellation: AbortSignal): Promise<Block[]> {
  const { workspace, project, settings } = caller;
  const { runtime } = workspace;
  const url = resolveAddress(args.url, settings.searchUrl);
  const count = (change: number) => fetching.set(workspace, (fetching.get(workspace) ?? 0) + change);
  if ((fetching.get(workspace) ?? 0) >= MAX_FETCHES)
    throw new PortholeError('LIMIT_REACHED', `${MAX_FETCHES} pages are being fetched. Wait for one, and call again.`);

  const overdue = `${oneLine(url.href)} was not read within ${runtime.timings.fetchMs / 1000} s. Try again, or use a browser.`;
  const deadline = { afterMs: runtime.timings.fetchMs, error: () => new PortholeError('TIMEOUT', overdue) };
  count(1);
  return new Deadline(runtime.clock, cancellation)
    .within(deadline, async ({ signal }) => {
      const { isOwnPort } = runtime;
      const route = { ...runtime.rulesFor?.(project), network: settings.network, dialer: runtime.dialerFor(project) };
      const as = tool === 'fetch_url' ? 'text' : 'article';
      const { body, notes } = await readUrl(url, as, { ...route, isOwnPort }, signal);
      return [...pageOfText(body || '(The page has no text.)', args.offset), text(notes)];
    })
    .finally(() => count(-1));
}
