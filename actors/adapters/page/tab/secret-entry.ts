// Starts the in-page watch of secret fields in each document, and receives its reports.
import { z } from 'zod';
import { optional, type Session } from '../cdp/session.ts';
import { WORLD_NAME } from '../frames/world.ts';
import source from '../in-page/secret-fields.ts?script';
import { SECRET_BINDING, type SecretReport } from '../in-page/secret-report.ts';
import type { Tab } from './tab.ts';

const secretReport: z.ZodType<SecretReport> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('entered'), field: z.string(), value: z.string() }),
  z.object({ kind: z.literal('copied'), value: z.string() }),
]);

export function followSecretEntry(tab: Tab, session: Session): void {
  const { browser, privacy, frames } = tab;
  session.on('Page.frameNavigated', ({ frame: { id } }) => {
    const frame = frames.get(id);
    if (!frame) return;
    privacy.noteDocument(frame);
    // The extension allows no script on new documents, so there the watch starts with the rest of the helpers.
    if (browser.isOwnBrowser) void optional(frame.world());
  });
  if (browser.isOwnBrowser) return;
  session.on('Runtime.bindingCalled', ({ name, payload }) => {
    if (name !== SECRET_BINDING) return;
    const report = secretReport.parse(JSON.parse(payload));
    if (report.kind === 'copied') return browser.clipboard.conceal(report.value);
    // The page cannot tell an agent's keys from the person's.
    if (privacy.inputsInFlight === 0) return;
    privacy.holdsSecret = true;
    browser.secrets.enter(`${tab.id} ${report.field}`, report.value);
  });
  const bind = () =>
    session.sendMayFail('Runtime.addBinding', { name: SECRET_BINDING, executionContextName: WORLD_NAME });
  bind();
  // A pop-up keeps the context of its first, blank document, which misses the binding.
  session.on('Runtime.executionContextCreated', ({ context }) => {
    if (context.name === WORLD_NAME) bind();
  });
  session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD_NAME, runImmediately: true });
}
