import { z } from 'zod';
import { parseChord } from '../keys.ts';
import { EVERYWHERE, pageTool, selector, tab, timeout } from './definition.ts';

const target = { selector: selector.optional(), x: z.number().optional(), y: z.number().optional() };

const WOULD_PASTE = "That would paste from the person's clipboard. Type the text instead.";

function isPasteShortcut(chord: string): boolean {
  const { modifiers, key } = parseChord(chord);
  const isShortcut = modifiers.includes('Control') || modifiers.includes('Meta');
  return (isShortcut && key.key.toLowerCase() === 'v') || ['Insert', 'Paste'].includes(key.key);
}

/** The tools that use the mouse and the keyboard. */
export const inputTools = {
  click: pageTool({
    description:
      'Click selector (a ref from browser_snapshot, a role and name, or CSS), or the point x,y. Reports what changed.',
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
      timeout,
      tab,
    },
  }),
  fill: pageTool({
    description: 'Replace the value of a text, date, range, checkbox or rich text field.',
    capability: 'type',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'type', origin: 'frame' },
    input: { selector, value: z.string(), timeout, tab },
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
      timeout,
      tab,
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
    input: { key: z.string().min(1), selector: selector.optional(), timeout, tab },
  }),
  select: pageTool({
    description: 'Choose options, by label or value, in a select or ARIA combobox.',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { selector, values: z.array(z.string()), timeout, tab },
  }),
  hover: pageTool({
    description: 'Move the pointer onto an element, or to x,y.',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { ...target, timeout, tab },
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
      timeout,
      tab,
    },
  }),
  drag: pageTool({
    description: 'Drag and drop. from and to are each a selector or "x,y".',
    capability: 'click',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'click', origin: 'frame' },
    input: { from: selector, to: selector, timeout, tab },
  }),
  upload: pageTool({
    description: 'Give workspace files or a folder to a file input, or to the button that opens one.',
    capability: 'upload',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'upload', origin: 'frame', overRelay: 'asUpload' },
    input: { selector, paths: z.array(z.string().min(1)).max(100), timeout, tab },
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
};
