import { z } from 'zod';
import { browserTool, EVERYWHERE, MAX_TIMEOUT_MS, tab } from './definition.ts';
import { testingTools, user } from './testing-tools.ts';

const id = z.string().trim().min(1);

/** The tools that concern the workspace's browser as a whole, or the person at it. */
export const workspaceTools = {
  new_tab: browserTool({
    description: 'Open a tab and make it current. user: a name for cookies and storage of its own.',
    capability: 'navigate',
    output: 'report',
    policy: {
      ...EVERYWHERE,
      permission: 'navigate',
      origin: 'url',
      inTask: { refusalFor: (args) => args.user && 'A run cannot be another user. Leave out user.' },
      inOwnBrowser: {
        refusalFor: (args) => args.user && "The person's own browser has no other users. Leave out user.",
      },
    },
    input: { url: z.string().trim().min(1).optional(), user },
  }),
  list_tabs: browserTool({
    description: 'Tabs and pop-ups as JSON [{id, title, url, active, user?}].',
    capability: 'read',
    output: 'report',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'tab' },
    input: {},
  }),
  activate_tab: browserTool({
    description: 'Make a tab current.',
    capability: 'manage',
    output: 'report',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'tab' },
    input: { id },
  }),
  close_tab: browserTool({
    description: 'Close a tab.',
    capability: 'navigate',
    output: 'report',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'tab' },
    input: { id },
  }),
  downloads: browserTool({
    description:
      'Downloads as JSON [{name, path, bytes, state}]; you can read path. wait: ms to wait for one. path: a folder to save in.',
    capability: 'read',
    output: 'report',
    policy: {
      ...EVERYWHERE,
      permission: 'download',
      origin: 'tab',
      inTask: { refusalFor: ({ path }) => path && 'A run cannot save files in the project. Leave out path.' },
    },
    input: { wait: z.number().min(0).max(MAX_TIMEOUT_MS).optional(), path: z.string().min(1).optional() },
  }),
  ...testingTools,
  pick_element: browserTool({
    description: 'Ask the person to click an element in the panel (60 s). Returns its selector, styles and source.',
    capability: 'read',
    output: 'report',
    policy: { permission: 'none', origin: 'tab', inTask: 'refused', inOwnBrowser: 'refused', overRelay: 'allowed' },
    // A pick may wait for its turn as long as it then waits for the click.
    waitMs: ({ pickMs }) => 2 * pickMs,
    input: { prompt: z.string().max(500).optional(), tab },
  }),
  window: browserTool({
    description:
      'The browser as the person sees it: open, hide (keeps pages), release (lifts your overlay), close (destroys the browser), status, or handoff: ask the person to take over for a sign-in or CAPTCHA, and wait 50 s.',
    capability: 'manage',
    output: 'report',
    policy: { permission: 'none', origin: 'tab', inTask: 'refused', inOwnBrowser: 'refused', overRelay: 'allowed' },
    waitMs: ({ handoffMs }) => handoffMs,
    input: {
      action: z.enum(['open', 'hide', 'release', 'close', 'handoff', 'status']),
      prompt: z.string().max(500).optional(),
    },
  }),
  record: browserTool({
    description:
      "save writes your steps as a report and Playwright test in the folder path. start first adds a video and the person's steps.",
    capability: 'manage',
    output: 'report',
    policy: {
      permission: 'none',
      origin: 'tab',
      inTask: 'refused',
      inOwnBrowser: {
        refusalFor: ({ action }) =>
          action === 'start'
            ? "The person's own browser is never filmed. The action save works without start."
            : undefined,
      },
      overRelay: 'allowed',
    },
    input: {
      action: z.enum(['start', 'save', 'stop', 'status']),
      title: z.string().trim().min(1).max(200).optional(),
      path: z.string().min(1).optional(),
      from: z.int().min(1).optional(),
      overwrite: z.boolean().optional(),
    },
  }),
  batch: browserTool({
    description: 'Run several browser tools in order, stopping at the first error.',
    capability: 'script',
    output: 'report',
    // Each step is checked by its own policy, and redacted by its own kind of output.
    policy: { ...EVERYWHERE, permission: 'script', origin: 'tab', inTask: 'refused' },
    input: {
      steps: z
        .array(z.strictObject({ tool: z.string(), args: z.looseObject({}).optional() }))
        .min(1)
        .max(50),
    },
  }),
};

export type WorkspaceToolName = keyof typeof workspaceTools;
export type WorkspaceArgs<Name extends WorkspaceToolName> = z.infer<(typeof workspaceTools)[Name]['input']>;
export type WorkspaceCall<Names extends WorkspaceToolName = WorkspaceToolName> = {
  [Name in Names]: { tool: Name; args: WorkspaceArgs<Name> };
}[Names];
