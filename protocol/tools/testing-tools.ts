import { z } from 'zod';
import { MAX_DELAY_MS } from '../routes.ts';
import { STORAGE_KINDS } from '../storage-state.ts';
import { browserTool } from './definition.ts';

export const user = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _.@+-]{0,39}$/u, 'use up to 40 letters, digits, spaces and _.@+-')
  .optional();

/** Models often give JSON as it is, and not as a string. */
const textOrJson = z
  .preprocess((value) => (typeof value === 'string' ? value : JSON.stringify(value)), z.string())
  .optional();

const path = z.string().min(1).optional();
const headers = z.looseObject({}).optional();

const TEST_SET_UP = { permission: 'script', origin: 'tab', inTask: 'refused', inOwnBrowser: 'refused' } as const;

/** The tools that set up the conditions of a test: what the network answers, and who is signed in. */
export const testingTools = {
  route: browserTool({
    description:
      'Mock, slow or fail the requests of your tabs, until removed. url: a glob or a part of the address. Answer with status, body or path (a file), and headers; or abort; or add requestHeaders. delay in ms. The latest rule wins.',
    capability: 'script',
    output: 'report',
    policy: {
      ...TEST_SET_UP,
      // A mock can serve a script.
      overRelay: { ruleFor: ({ action = 'add' }) => (action === 'add' ? 'asScript' : 'allowed') },
    },
    input: {
      action: z.enum(['add', 'list', 'remove', 'clear']).optional(),
      url: z.string().trim().min(1).max(2_000).optional(),
      method: z.string().trim().min(1).optional(),
      status: z.int().min(200).max(599).optional(),
      body: textOrJson,
      path,
      headers,
      requestHeaders: headers,
      delay: z.int().min(0).max(MAX_DELAY_MS).optional(),
      abort: z.boolean().optional(),
      times: z.int().min(1).optional(),
    },
  }),
  storage: browserTool({
    description:
      "Cookies, localStorage and sessionStorage of a user (by default, the current tab's). save and load: a Playwright storageState file at path.",
    capability: 'script',
    output: 'report',
    policy: {
      ...TEST_SET_UP,
      overRelay: { ruleFor: ({ action }) => (action === 'save' ? 'asSignInExport' : 'asScript') },
    },
    waitMs: ({ handoffMs }) => handoffMs,
    input: {
      action: z.enum(['list', 'set', 'clear', 'save', 'load']),
      kind: z.enum(STORAGE_KINDS).optional(),
      name: z.string().min(1).optional(),
      value: textOrJson,
      url: z.string().trim().min(1).optional(),
      httpOnly: z.boolean().optional(),
      path,
      overwrite: z.boolean().optional(),
      user,
    },
  }),
};
