// Starts the in-page watch of secret fields in each document, and receives its reports.
import { z } from 'zod';
import type { Session } from '../cdp/session.ts';
import type { Frame } from '../frames/frames.ts';
import { WORLD_NAME } from '../frames/world.ts';
import source from '../in-page/secret-fields.ts?script';
import { SECRET_BINDING, type SecretReport } from '../in-page/secret-report.ts';
import type { Tab } from './tab.ts';

const secretReport: z.ZodType<SecretReport> = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['entered', 'held']), field: z.string(), value: z.string() }),
  z.object({ kind: z.literal('copied'), value: z.string() }),
]);

export function followSecretEntry(tab: Tab, session: Session): void {
  const { browser, privacy, frames } = tab;
  session.on('Page.frameNavigated', ({ frame: { id } }) => {
    const frame = frames.get(id);
    if (!frame) return;
    privacy.noteDocument(frame);
    // The extension allows no script on new documents, so there the watch starts with the rest of the helpers.
    if (browser.isOwnBrowser) void askForHeld(frame);
  });
  session.on('Runtime.bindingCalled', ({ name, payload }) => {
    if (name === SECRET_BINDING) receive(tab, secretReport.parse(JSON.parse(payload)));
  });
  const bind = () =>
    session.sendMayFail('Runtime.addBinding', { name: SECRET_BINDING, executionContextName: WORLD_NAME });
  bind();
  // A pop-up keeps the context of its first, blank document, which misses the binding.
  session.on('Runtime.executionContextCreated', ({ context }) => {
    if (context.name === WORLD_NAME) bind();
  });
  if (browser.isOwnBrowser) return;
  session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD_NAME, runImmediately: true });
}

function receive({ id, browser, privacy }: Tab, report: SecretReport): void {
  // Only the panel knows that a key is the person's. In their own browser, a secret is whatever no agent typed.
  if (browser.isOwnBrowser !== (report.kind === 'held')) return;
  if (report.kind === 'copied') return browser.clipboard.conceal(report.value);
  if (report.kind === 'entered') {
    if (privacy.inputsInFlight === 0) return;
    privacy.holdsSecret = true;
  }
  browser.secrets.enter(`${id} ${report.field}`, report.value);
}

/** Learns the secrets in a tab of the person's own browser, which may have been filled in before Porthole was attached. */
export async function learnHeldSecrets({ frames, dialogs }: Tab): Promise<void> {
  if (!dialogs.open && !frames.main.pending) await Promise.all(frames.main.family().map(askForHeld));
}

const askForHeld = (frame: Frame) => frame.ifResponsive((world) => world.call('reportHeldSecrets'));
