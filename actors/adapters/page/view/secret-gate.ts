// Keeps the person's text from the secret fields of a page that an agent has tampered with.
import type { PageInput } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Tab } from '../tab/tab.ts';
import { focusedElement } from './hit-test.ts';
import type { Questions } from './questions.ts';

/** Text waits this long for a busy page to say where it would go. */
const FOCUS_TIMEOUT_MS = 30_000;

export const isTyping = ({ type }: PageInput): boolean => type !== 'mouse' && type !== 'wheel';

/** A character's release counts, as it names the character too. Tab, Escape, the arrows and copying do not. */
const carriesText = (input: PageInput) =>
  input.type === 'key' ? !input.command && /^.$/u.test(input.key) : isTyping(input);

/** Whether `mayPass` needs to be asked. In a page that no agent has tampered with, keys never wait. */
export const isGated = ({ privacy }: Tab, input: PageInput): boolean => isTyping(input) && Boolean(privacy.tampering);

/** Call once the page has handled all earlier input, which may have moved the focus. */
export async function mayPass(tab: Tab, questions: Questions, input: PageInput): Promise<boolean> {
  const { privacy } = tab;
  // The rest of a password, and its Enter, must not land in whichever field has the focus next.
  if (privacy.isReloading || questions.current?.kind === 'tampered') return false;
  if (!carriesText(input)) return true;
  const isOnSecret = async () => {
    const focused = await focusedElement(tab.frames.main);
    return focused !== undefined && focused.world.call('isSecretField', focused.id);
  };
  // The first try fails if the focused element or its frame has just been replaced.
  const isSecret = await tryWithin(FOCUS_TIMEOUT_MS, isOnSecret().catch(isOnSecret));
  if (isSecret === false || !privacy.tampering) return true;
  if (isSecret && !(input.type === 'key' && input.action === 'up')) questions.askToReload();
  return false;
}

/** Resolves once the page has reported what the input that it has handled did to a secret field. */
export async function collectReports({ frames }: Tab): Promise<void> {
  const focused = await optional(focusedElement(frames.main));
  if (focused) await optional(focused.world.call('reportSecretChange'));
}
