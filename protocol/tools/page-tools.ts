import { z } from 'zod';
import { offset, selector, tab, timeout, tool } from './definition.ts';

const waitUntil = z.enum(['commit', 'domcontentloaded', 'load', 'networkidle']).optional();
const action = { timeout, tab };

/** The tools that run on one tab. */
export const pageTools = {
  navigate: tool({
    description: 'Open a URL, a bare host (localhost:3000) or a search. Returns the final URL, status and title.',
    capability: 'navigate',
    input: { url: z.string().trim().min(1), waitUntil, ...action },
  }),
  back: tool({ description: 'Go back.', capability: 'navigate', input: action }),
  forward: tool({ description: 'Go forward.', capability: 'navigate', input: action }),
  reload: tool({
    description: 'Reload the page, even a stuck or crashed one.',
    capability: 'navigate',
    input: { ignoreCache: z.boolean().optional(), ...action },
  }),
  wait_for: tool({
    description: 'Wait for one of selector, text, url or networkIdle, across navigations. gone: until it is absent.',
    capability: 'read',
    turn: 'ordered',
    input: {
      selector: selector.optional(),
      text: z.string().min(1).optional(),
      url: z.string().trim().min(1).optional(),
      networkIdle: z.boolean().optional(),
      gone: z.boolean().optional(),
      ...action,
    },
  }),
  snapshot: tool({
    description: 'The page as an outline, frames included, with @e refs to act on. query keeps matching lines.',
    capability: 'read',
    input: {
      selector: selector.optional(),
      query: z.string().optional(),
      interactive: z.boolean().optional(),
      offset,
      tab,
    },
  }),
  get_text: tool({
    description: 'Visible text, frames included. Markdown keeps headings, links and tables.',
    capability: 'read',
    input: { selector: selector.optional(), format: z.enum(['text', 'markdown']).optional(), offset, tab },
  }),
  get_html: tool({
    description: 'Outer HTML. styles adds the box and the winning CSS rules, with file and line.',
    capability: 'read',
    input: { selector: selector.optional(), styles: z.boolean().optional(), offset, tab },
  }),
  get_links: tool({
    description: 'Links as JSON [{text, href}].',
    capability: 'read',
    input: { selector: selector.optional(), offset, tab },
  }),
  screenshot: tool({
    description: 'Picture of the viewport, full page, an element or a region. annotate draws refs; path saves it.',
    capability: 'read',
    input: {
      fullPage: z.boolean().optional(),
      selector: selector.optional(),
      region: z
        .strictObject({ x: z.number(), y: z.number(), width: z.number().positive(), height: z.number().positive() })
        .optional(),
      annotate: z.boolean().optional(),
      format: z.enum(['png', 'jpeg', 'webp']).optional(),
      path: z.string().min(1).optional(),
      tab,
    },
  }),
  evaluate: tool({
    description:
      'Run JavaScript (expression, statements, await or a function); returns JSON. selector binds `element`.',
    capability: 'script',
    input: { expression: z.string().min(1), selector: selector.optional(), ...action },
  }),
  click: tool({
    description: 'Click an element, or the point x,y. Reports what changed.',
    capability: 'click',
    input: {
      selector: selector.optional(),
      x: z.number().optional(),
      y: z.number().optional(),
      button: z.enum(['left', 'right', 'middle']).optional(),
      count: z.int().min(1).max(3).optional(),
      modifiers: z.array(z.string()).optional(),
      ...action,
    },
  }),
  fill: tool({
    description: 'Replace the value of a text, date, range, checkbox or rich text field.',
    capability: 'type',
    input: { selector, value: z.string(), ...action },
  }),
  type: tool({
    description: 'Type key by key, into selector or else the focused element. submit presses Enter.',
    capability: 'type',
    input: {
      text: z.string(),
      selector: selector.optional(),
      clear: z.boolean().optional(),
      submit: z.boolean().optional(),
      ...action,
    },
  }),
  press_key: tool({
    description: 'Press a key or chord: Enter, Control+K.',
    capability: 'type',
    input: { key: z.string().min(1), selector: selector.optional(), ...action },
  }),
  select: tool({
    description: 'Choose options, by label or value, in a select or ARIA combobox.',
    capability: 'click',
    input: { selector, values: z.array(z.string()), ...action },
  }),
  hover: tool({
    description: 'Move the pointer onto an element.',
    capability: 'click',
    input: { selector, ...action },
  }),
  scroll: tool({
    description: 'Scroll the page or an element by amount px. selector alone brings it into view.',
    capability: 'scroll',
    input: {
      selector: selector.optional(),
      direction: z.enum(['up', 'down', 'left', 'right', 'top', 'bottom']).optional(),
      amount: z.number().optional(),
      ...action,
    },
  }),
  drag: tool({
    description: 'Drag and drop. from and to are each a selector or "x,y".',
    capability: 'click',
    input: { from: selector, to: selector, ...action },
  }),
  upload: tool({
    description: 'Give workspace files to a file input, or to the button that opens one.',
    capability: 'upload',
    input: { selector, paths: z.array(z.string().min(1)).max(100), ...action },
  }),
  dialog: tool({
    description: 'Answer an alert, confirm, prompt or beforeunload dialog.',
    capability: 'click',
    turn: 'free',
    input: { accept: z.boolean(), text: z.string().optional(), tab },
  }),
  clipboard: tool({
    description: "Read, write or paste the browser's own clipboard.",
    capability: 'type',
    input: { action: z.enum(['read', 'write', 'paste']), text: z.string().optional(), tab },
  }),
  emulate: tool({
    description: 'Set the viewport, device, colour scheme, locale, time zone or offline state.',
    capability: 'scroll',
    input: {
      width: z.int().min(50).max(8000).optional(),
      height: z.int().min(50).max(8000).optional(),
      device: z.string().optional(),
      colorScheme: z.enum(['light', 'dark']).optional(),
      locale: z.string().optional(),
      timezone: z.string().optional(),
      offline: z.boolean().optional(),
      reset: z.boolean().optional(),
      tab,
    },
  }),
  console: tool({
    description: 'Console messages and uncaught errors, with source-mapped positions. level is the lowest shown.',
    capability: 'read',
    turn: 'free',
    input: {
      level: z.enum(['debug', 'log', 'info', 'warning', 'error']).optional(),
      limit: z.int().min(1).optional(),
      clear: z.boolean().optional(),
      tab,
    },
  }),
  network: tool({
    description: 'Requests, a line each. status: 404, 4xx or failed. format full adds headers and bodies.',
    capability: 'read',
    turn: 'free',
    input: {
      hostname: z.string().optional(),
      method: z.string().optional(),
      status: z.string().optional(),
      urlPattern: z.string().optional(),
      limit: z.int().min(1).optional(),
      format: z.enum(['summary', 'full']).optional(),
      tab,
    },
  }),
  network_summary: tool({
    description: 'Request counts by host, method and status class.',
    capability: 'read',
    turn: 'free',
    input: { tab },
  }),
  clear_network: tool({ description: 'Empty the network log.', capability: 'manage', turn: 'free', input: { tab } }),
};

export type PageToolName = keyof typeof pageTools;
export type PageArgs<Name extends PageToolName> = z.infer<(typeof pageTools)[Name]['input']>;
export type PageCall<Names extends PageToolName = PageToolName> = {
  [Name in Names]: { tool: Name; args: PageArgs<Name> };
}[Names];
