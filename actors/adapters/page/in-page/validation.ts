// Collects the browser's form validation messages, which are drawn outside the page.
import { quote } from '../../../../protocol/quote.ts';
import { headOf } from './names.ts';
import { descendantsOf } from './tree.ts';

const MAX_MESSAGES = 5;

let messages: string[] | undefined;

/** `invalid` is not a composed event, so each shadow root needs a listener of its own. */
export function listenForInvalid(root: Window | ShadowRoot): void {
  root.addEventListener('invalid', noteInvalid, { capture: true, passive: true });
}

/** Returns the list to which messages are added until `signal` aborts. */
export function collectValidationMessages(signal: AbortSignal): string[] {
  const collected: string[] = [];
  messages = collected;
  listenForInvalid(window);
  signal.addEventListener('abort', () => messages === collected && (messages = undefined));
  return collected;
}

const messageOf = (field: Element) => ('validationMessage' in field ? String(field.validationMessage) : '');

function noteInvalid({ target }: Event): void {
  if (!messages || messages.length >= MAX_MESSAGES || !(target instanceof Element)) return;
  // A form-associated custom element keeps its message in its `ElementInternals`, usually copied from a field inside.
  const field = messageOf(target) ? target : (descendantsOf(target).find(messageOf) ?? target);
  const message = `${headOf(field)}: ${messageOf(field) ? quote(messageOf(field), 200) : 'it is not valid'}`;
  if (!messages.includes(message)) messages.push(message);
}
