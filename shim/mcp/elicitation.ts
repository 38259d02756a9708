import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import type { jsonSchemaValidator as Validators } from '@modelcontextprotocol/sdk/validation/types.js';
import { verdict, type Verdict } from '../../protocol/grants.ts';
import { DEFAULT_TIMINGS } from '../../protocol/timings.ts';

const answer = {
  type: 'string' as const,
  title: 'Permission',
  enum: verdict.options,
  enumNames: ['Allow once', 'Always allow', 'Deny'],
};

/** `askPermission` checks the answer to our only form, which spares each start the SDK's checker and its Ajv. */
export const jsonSchemaValidator: Validators = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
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
