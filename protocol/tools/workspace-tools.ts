import { z } from 'zod';
import { MAX_TIMEOUT_MS, tab, tool } from './definition.ts';

const id = z.string().trim().min(1);

/** The tools that concern the workspace's browser as a whole, or the person at it. */
export const workspaceTools = {
  new_tab: tool({
    description: 'Open a tab and make it current.',
    capability: 'navigate',
    input: { url: z.string().trim().min(1).optional() },
  }),
  list_tabs: tool({
    description: 'Tabs and pop-ups as JSON [{id, title, url, active}].',
    capability: 'read',
    input: {},
  }),
  activate_tab: tool({ description: 'Make a tab current.', capability: 'manage', input: { id } }),
  close_tab: tool({ description: 'Close a tab.', capability: 'navigate', input: { id } }),
  downloads: tool({
    description:
      'Downloads as JSON [{name, path, bytes, state}]; you can read path. wait: ms to wait for one to finish.',
    capability: 'read',
    input: { wait: z.number().min(0).max(MAX_TIMEOUT_MS).optional() },
  }),
  pick_element: tool({
    description: 'Ask the person to click an element in the panel (60 s). Returns its selector, styles and source.',
    capability: 'read',
    input: { prompt: z.string().max(500).optional(), tab },
  }),
  window: tool({
    description:
      'open, hide (keeps pages), release (lifts your overlay), close (destroys the browser), status, or handoff: ask the person to take over for a sign-in or CAPTCHA, and wait 50 s.',
    capability: 'manage',
    input: {
      action: z.enum(['open', 'hide', 'release', 'close', 'handoff', 'status']),
      prompt: z.string().max(500).optional(),
    },
  }),
  batch: tool({
    description: 'Run several browser tools in order, stopping at the first error.',
    capability: 'script',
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
