// Keeps Chromium's own prompts from opening in a tab, and logs each that a page asked for and did not get.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { isAppLink, PROMPT_FEATURES, type Prompt } from '../../../../protocol/prompts.ts';
import { clip } from '../../../../protocol/quote.ts';
import { optional, type Session } from '../cdp/session.ts';
import { WORLD_NAME } from '../frames/world.ts';
import watcher from '../in-page/prompt-watch.ts?script';
import type { PromptReport } from '../page-world/prompt-channel.ts';
import refuser from '../page-world/refuse-prompts.ts?script';
import type { Tab } from './tab.ts';

const MAX_LINK_CHARS = 500;
const MAX_CONTEXTS = 2_000;

/** Unguessable, so that a page can neither listen for the reports nor forge one. */
const CHANNEL = `prompt${randomUUID().replaceAll('-', '')}`;

const report = z.object({
  feature: z.enum(PROMPT_FEATURES),
  url: z.string().optional(),
  isHeld: z.boolean().optional(),
  standing: z.enum(['granted', 'barred']).optional(),
  shown: z.string().optional(),
}) satisfies z.ZodType<PromptReport>;

const contextData = z.object({ frameId: z.string() });

export const notePrompt = (tab: Pick<Tab, 'observe'>, { feature, url }: Prompt): void =>
  tab.observe({ kind: 'prompt.refused', feature, url: url && clip(url, MAX_LINK_CHARS) });

export function refusePrompts(tab: Tab, session: Session): void {
  const frameIds = new BoundedMap<number, string>(MAX_CONTEXTS);
  session.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }) => {
    const prompt = name === CHANNEL && report.safeParse(JSON.parse(payload)).data;
    if (!prompt) return;
    const frame = tab.frames.get(frameIds.get(contextId)) ?? tab.frames.main;
    void optional(tab.requests.settle(prompt, frame)).then((mayProceed = true) => {
      const expression = `performance.dispatchEvent(new CustomEvent('${CHANNEL} ${prompt.feature}', { detail: ${mayProceed} }))`;
      if (prompt.isHeld) session.sendMayFail('Runtime.evaluate', { expression, contextId });
    });
  });
  // A new frame or pop-up fires no `navigate` event. The profile's URL blocklist stops its app link.
  session.on('Page.frameStartedNavigating', ({ frameId, url }) => {
    if (isAppLink(url)) tab.refuseAppLink(frameId, url);
  });
  // A pop-up begins its first navigation before it is attached.
  session.on('Page.windowOpen', ({ url }) => {
    if (isAppLink(url)) notePrompt(tab, { feature: 'appLink', url });
  });
  session.on('Page.frameNavigated', ({ frame: { id, parentId, unreachableUrl = '' } }) => {
    if (!parentId && isAppLink(unreachableUrl)) tab.refuseAppLink(id, unreachableUrl);
  });
  const bind = () => session.sendMayFail('Runtime.addBinding', { name: CHANNEL, executionContextName: WORLD_NAME });
  bind();
  session.on('Runtime.executionContextCreated', ({ context }) => {
    if (context.name !== WORLD_NAME) return;
    frameIds.set(context.id, contextData.parse(context.auxData).frameId);
    // A pop-up keeps the context of its first, blank document, which misses the binding.
    if (tab.target.openerId) bind();
  });
  const start = (source: string, name: string, worldName?: string) =>
    session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', {
      source: `(() => { ${source}; script.${name}('${CHANNEL}') })()`,
      worldName,
      runImmediately: true,
    });
  start(watcher, 'watchPrompts', WORLD_NAME);
  start(refuser, 'refusePrompts');
}
