import { z } from 'zod';
import { parseChord } from '../keys.ts';
import { EVERYWHERE, offset, pageTool, selector, tab, timeout } from './definition.ts';

const waitUntil = z.enum(['commit', 'domcontentloaded', 'load', 'networkidle']).optional();
const action = { timeout, tab };
const target = { selector: selector.optional(), x: z.number().optional(), y: z.number().optional() };

const WOULD_PASTE = "That would paste from the person's clipboard. Type the text instead.";

function isPasteShortcut(chord: string): boolean {
  const { modifiers, key } = parseChord(chord);
  const isShortcut = modifiers.includes('Control') || modifiers.includes('Meta');
  return (isShortcut && key.key.toLowerCase() === 'v') || ['Insert', 'Paste'].includes(key.key);
}

/** The tools that run on one tab. */
export const pageTools = {
  navigate: pageTool({
    description: 'Open a URL, a bare host (localhost:3000) or a search. Returns the final URL, status and title.',
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'url' },
    input: { url: z.string().trim().min(1), waitUntil, ...action },
  }),
  back: pageTool({
    description: 'Go back.',
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame' },
    input: action,
  }),
  forward: pageTool({
    description: 'Go forward.',
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame' },
    input: action,
  }),
  reload: pageTool({
    description: 'Reload the page, even a stuck or crashed one.',
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame' },
    input: { ignoreCache: z.boolean().optional(), ...action },
  }),
  wait_for: pageTool({
    description: 'Wait for one of selector, text, url or networkIdle, across navigations. gone: until it is absent.',
    capability: 'read',
    output: 'report',
    turn: 'ordered',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      selector: selector.optional(),
      text: z.string().min(1).optional(),
      url: z.string().trim().min(1).optional(),
      networkIdle: z.boolean().optional(),
      gone: z.boolean().optional(),
      ...action,
    },
  }),
  snapshot: pageTool({
    description: 'The page as an outline, frames included, with @e refs to act on. query keeps matching lines.',
    capability: 'read',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      selector: selector.optional(),
      query: z.string().optional(),
      interactive: z.boolean().optional(),
      offset,
      tab,
    },
  }),
  get_text: pageTool({
    description: 'Visible text, frames included. Markdown keeps headings, links and tables.',
    capability: 'read',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { selector: selector.optional(), format: z.enum(['text', 'markdown']).optional(), offset, tab },
  }),
  get_html: pageTool({
    description: 'Outer HTML. styles adds the box and the winning CSS rules, with file and line.',
    capability: 'read',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { selector: selector.optional(), styles: z.boolean().optional(), offset, tab },
  }),
  get_links: pageTool({
    description: 'Links as JSON [{text, href}].',
    capability: 'read',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { selector: selector.optional(), offset, tab },
  }),
  screenshot: pageTool({
    description: 'Picture of the viewport, full page, an element or a region. annotate draws refs; path saves it.',
    capability: 'read',
    output: 'report',
    turn: 'exclusive',
    policy: {
      ...EVERYWHERE,
      permission: 'none',
      origin: 'frame',
      inTask: { refusalFor: ({ path }) => path && 'A run cannot save files. Leave out path.' },
    },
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
      overwrite: z.boolean().optional(),
    },
  }),
  evaluate: pageTool({
    description:
      'Run JavaScript (expression, statements, await or a function); returns JSON. selector binds `element`.',
    capability: 'script',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'script', origin: 'frame', overRelay: 'asScript' },
    input: { expression: z.string().min(1), selector: selector.optional(), ...action },
  }),
  click: pageTool({
    description: 'Click an element, or the point x,y. Reports what changed.',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: {
      ...EVERYWHERE,
      permission: 'click',
      origin: 'frame',
      inOwnBrowser: { refusalFor: ({ button }) => (button === 'middle' ? WOULD_PASTE : undefined) },
    },
    input: {
      ...target,
      button: z.enum(['left', 'right', 'middle']).optional(),
      count: z.int().min(1).max(3).optional(),
      modifiers: z.array(z.string()).optional(),
      ...action,
    },
  }),
  fill: pageTool({
    description: 'Replace the value of a text, date, range, checkbox or rich text field.',
    capability: 'type',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'type', origin: 'frame' },
    input: { selector, value: z.string(), ...action },
  }),
  type: pageTool({
    description: 'Type key by key, into selector or else the focused element. submit presses Enter.',
    capability: 'type',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'type', origin: 'frame' },
    input: {
      text: z.string(),
      selector: selector.optional(),
      clear: z.boolean().optional(),
      submit: z.boolean().optional(),
      ...action,
    },
  }),
  press_key: pageTool({
    description: 'Press a key or chord: Enter, Control+K.',
    capability: 'type',
    output: 'report',
    turn: 'exclusive',
    policy: {
      ...EVERYWHERE,
      permission: 'type',
      origin: 'frame',
      inOwnBrowser: { refusalFor: ({ key }) => (isPasteShortcut(key) ? WOULD_PASTE : undefined) },
    },
    input: { key: z.string().min(1), selector: selector.optional(), ...action },
  }),
  select: pageTool({
    description: 'Choose options, by label or value, in a select or ARIA combobox.',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { selector, values: z.array(z.string()), ...action },
  }),
  hover: pageTool({
    description: 'Move the pointer onto an element, or to x,y.',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { ...target, ...action },
  }),
  scroll: pageTool({
    description: 'Scroll the page or an element by amount px. selector alone brings it into view. x,y: a wheel.',
    capability: 'scroll',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      ...target,
      direction: z.enum(['up', 'down', 'left', 'right', 'top', 'bottom']).optional(),
      amount: z.number().optional(),
      ...action,
    },
  }),
  drag: pageTool({
    description: 'Drag and drop. from and to are each a selector or "x,y".',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { from: selector, to: selector, ...action },
  }),
  upload: pageTool({
    description: 'Give workspace files or a folder to a file input, or to the button that opens one.',
    capability: 'upload',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'upload', origin: 'frame', overRelay: 'asUpload' },
    input: { selector, paths: z.array(z.string().min(1)).max(100), ...action },
  }),
  dialog: pageTool({
    description: 'Answer an alert, confirm, prompt or beforeunload dialog.',
    capability: 'click',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { accept: z.boolean(), text: z.string().optional(), tab },
  }),
  clipboard: pageTool({
    description: "Read, write or paste the browser's own clipboard.",
    capability: 'type',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'type', origin: 'frame', inOwnBrowser: 'refused' },
    input: { action: z.enum(['read', 'write', 'paste']), text: z.string().optional(), tab },
  }),
  emulate: pageTool({
    description: 'Set the viewport, device, colour scheme, locale, time zone or offline state.',
    capability: 'scroll',
    output: 'report',
    turn: 'exclusive',
    // Emulation reloads the page under another identity, or cuts it off from its server.
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame', inOwnBrowser: 'refused' },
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
  console: pageTool({
    description: 'Console messages and uncaught errors, with source-mapped positions. level is the lowest shown.',
    capability: 'read',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      level: z.enum(['debug', 'log', 'info', 'warning', 'error']).optional(),
      limit: z.int().min(1).optional(),
      clear: z.boolean().optional(),
      tab,
    },
  }),
  network: pageTool({
    description: 'Requests, a line each. status: 404, 4xx or failed. format full adds headers and bodies.',
    capability: 'read',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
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
  network_summary: pageTool({
    description: 'Request counts by host, method and status class.',
    capability: 'read',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { tab },
  }),
  clear_network: pageTool({
    description: 'Empty the network log.',
    capability: 'manage',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { tab },
  }),
};

export type PageToolName = keyof typeof pageTools;
export type PageArgs<Name extends PageToolName> = z.infer<(typeof pageTools)[Name]['input']>;
export type PageCall<Names extends PageToolName = PageToolName> = {
  [Name in Names]: { tool: Name; args: PageArgs<Name> };
}[Names];
