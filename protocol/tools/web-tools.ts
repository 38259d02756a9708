import { z } from 'zod';
import { offset, tool } from './definition.ts';

const input = { url: z.string().trim().min(1).max(8_000), offset };

/** The tools that read the web without a browser. Their names have no prefix. */
export const webTools = {
  fetch_url: tool({
    description: 'Fetch a URL as text, JSON formatted. It runs no scripts and sends no cookies.',
    capability: 'read',
    output: 'content',
    input,
  }),
  research_url: tool({
    description: "A page's article as Markdown, without menus and ads. Says when the page needs a real browser.",
    capability: 'read',
    output: 'content',
    input,
  }),
};

export type WebToolName = keyof typeof webTools;
export interface WebCall {
  tool: WebToolName;
  args: z.infer<(typeof webTools)[WebToolName]['input']>;
}
