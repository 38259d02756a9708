import { z } from 'zod';
import { EVERYWHERE, offset, pageTool, selector, tab, timeout } from './definition.ts';

const saveTo = { path: z.string().min(1).optional(), overwrite: z.boolean().optional() };

const UNLESS_SAVING = {
  refusalFor: ({ path }: { path?: string }) => path && 'A run cannot save files. Leave out path.',
};

export const asksForPdf = ({ format, path = '' }: { format?: string; path?: string }): boolean =>
  format === 'pdf' || /\.pdf$/i.test(path);

/** The tools that return what a page holds. */
export const readingTools = {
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
    description:
      'Visible text, of frames and PDFs too. Markdown keeps links and tables. all scrolls through long lists; path saves it.',
    capability: 'read',
    capabilityFor: ({ all }) => (all ? 'scroll' : 'read'),
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame', inTask: UNLESS_SAVING },
    input: {
      selector: selector.optional(),
      format: z.enum(['text', 'markdown']).optional(),
      all: z.boolean().optional(),
      ...saveTo,
      offset,
      timeout,
      tab,
    },
  }),
  get_html: pageTool({
    description:
      'Outer HTML of the page or an element. styles adds the box and the winning CSS rules, with file and line.',
    capability: 'read',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { selector: selector.optional(), styles: z.boolean().optional(), offset, tab },
  }),
  get_links: pageTool({
    description: "The page's links, as JSON [{text, href}].",
    capability: 'read',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { selector: selector.optional(), offset, tab },
  }),
  screenshot: pageTool({
    description:
      'Picture of the viewport, full page, an element or a region. annotate draws refs; path saves it. compare: a saved PNG, to get what differs.',
    capability: 'read',
    output: 'report',
    turn: 'exclusive',
    policy: {
      ...EVERYWHERE,
      permission: 'none',
      origin: 'frame',
      inTask: {
        refusalFor: ({ path, compare }) =>
          (path && 'A run cannot save files. Leave out path.') ??
          (compare && 'A run cannot read files. Leave out compare.'),
      },
      inOwnBrowser: {
        refusalFor: (args) =>
          asksForPdf(args)
            ? "The person's own browser cannot print a PDF. Take a picture with fullPage instead."
            : undefined,
      },
    },
    input: {
      fullPage: z.boolean().optional(),
      selector: selector.optional(),
      region: z
        .strictObject({ x: z.number(), y: z.number(), width: z.number().positive(), height: z.number().positive() })
        .optional(),
      annotate: z.boolean().optional(),
      format: z.enum(['png', 'jpeg', 'webp', 'pdf']).optional(),
      path: z.string().min(1).optional(),
      compare: z.string().min(1).optional(),
      tab,
      overwrite: z.boolean().optional(),
    },
  }),
  evaluate: pageTool({
    description:
      'Run JavaScript (expression, statements, await or a function); returns JSON. selector binds `element`; path saves it.',
    capability: 'script',
    output: 'content',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'script', origin: 'frame', inTask: UNLESS_SAVING, overRelay: 'asScript' },
    input: { expression: z.string().min(1), selector: selector.optional(), ...saveTo, timeout, tab },
  }),
};
