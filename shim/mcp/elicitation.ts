import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import { verdict, type Verdict } from '../../protocol/grants.ts';
import { DEFAULT_TIMINGS } from '../../protocol/timings.ts';

const answer = {
  type: 'string' as const,
  title: 'Permission',
  description: 'once: allow it this time. always: allow it from now on. deny: refuse.',
  // A plain list is the one form that every revision of MCP has.
  enum: verdict.options,
};

/** The field is required and has no default, so a client that accepts forms by itself grants nothing. */
export async function askPermission(
  elicit: (form: ElicitRequestFormParams, options: RequestOptions) => Promise<ElicitResult>,
  message: string,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const { action, content } = await elicit(
    { message, requestedSchema: { type: 'object', properties: { answer }, required: ['answer'] } },
    { signal, timeout: DEFAULT_TIMINGS.questionMs },
  );
  if (action === 'decline') return 'deny';
  return action === 'accept' ? verdict.safeParse(content?.answer).data : undefined;
}
