import { resolveAddress } from '../../../protocol/address.ts';
import type { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { text, type Block } from '../../../protocol/result.ts';
import type { WebCall } from '../../../protocol/tools/web-tools.ts';
import { pageOfText, pageSize } from '../../../protocol/paging.ts';
import { oneLine } from '../../../protocol/quote.ts';
import type { Redactor } from '../../../protocol/redaction/redactor.ts';
import type { Caller } from '../context/call.ts';
import { readUrl } from '../../adapters/web/read-url.ts';

const MAX_FETCHES = 8;

const fetching = new WeakMap<object, number>();

/** `fetch_url` and `research_url` follow the project's network rules, whichever browser the agent uses. */
export async function runWebTool(
  { tool, args }: WebCall,
  caller: Caller,
  deadline: Deadline,
  redactor: () => Redactor,
): Promise<Block[]> {
  const { workspace, project, settings } = caller;
  const url = resolveAddress(args.url, settings.searchUrl);
  const count = (change: number) => fetching.set(workspace, (fetching.get(workspace) ?? 0) + change);
  if ((fetching.get(workspace) ?? 0) >= MAX_FETCHES)
    throw new PortholeError('LIMIT_REACHED', `${MAX_FETCHES} pages are being fetched. Wait for one, and call again.`);

  const afterMs = workspace.runtime.timings.fetchMs;
  const late = `${oneLine(url.href)} was not read within ${afterMs / 1000} s. Try again, or use a browser.`;
  const route = { ...project.networkRules, network: settings.network };
  count(1);
  const { body, notes } = await deadline
    .within({ afterMs, error: () => new PortholeError('TIMEOUT', late) }, ({ signal }) =>
      readUrl(url, tool === 'fetch_url' ? 'text' : 'article', route, signal),
    )
    .finally(() => count(-1));
  const size = pageSize(settings.maxResultBytes, [text(notes)]);
  // Masked before it is paged, so that no offset splits a secret.
  return [...pageOfText(redactor().content(body) || '(The page has no text.)', size, args.offset, ''), text(notes)];
}
