// A field's `datalist`, whose pop-up headless Chromium never opens.
import type { Suggestion } from '../../../../protocol/panel-state.ts';
import { elementOf } from './ids.ts';

const MAX_SUGGESTIONS = 500;
const MAX_CHARS = 1_000;

function listedField(id: number): HTMLInputElement | undefined {
  const field = elementOf(id);
  const isTyped = field instanceof HTMLInputElement && /^(text|search|url|tel|email|number)$/.test(field.type);
  return isTyped && field.list && field.matches(':read-write') ? field : undefined;
}

/** The options that contain what was typed, each with the value that choosing it gives the field. Null without a list. */
export function suggestionsFor(id: number): (Suggestion & { result: string })[] | null {
  const field = listedField(id);
  if (!field?.list) return null;
  // In a list of e-mail addresses, only the last is completed.
  const start = field.type === 'email' && field.multiple ? field.value.lastIndexOf(',') + 1 : 0;
  const [kept, typed] = [field.value.slice(0, start), field.value.slice(start).trim().toLowerCase()];
  return [...field.list.options]
    .filter(({ disabled, value }) => !disabled && value && value.length <= MAX_CHARS)
    .filter(({ value, label }) => value.toLowerCase().includes(typed) || label.toLowerCase().includes(typed))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ value, label }) => ({
      value,
      label: label && label !== value ? label.slice(0, MAX_CHARS) : undefined,
      result: kept + value,
    }));
}

let endWait: ((hasChanged: boolean) => void) | undefined;

/** Resolves with true when the page refills the list or the field loses the focus, and with false when another wait begins. */
export function suggestionsChange(id: number): Promise<boolean> {
  endWait?.(false);
  const field = listedField(id);
  const listeners = new AbortController();
  return new Promise<boolean>((resolve) => {
    endWait = resolve;
    if (!field?.list) return resolve(false);
    const observer = new MutationObserver(() => resolve(true));
    observer.observe(field.list, { childList: true, subtree: true, attributes: true, characterData: true });
    listeners.signal.addEventListener('abort', () => observer.disconnect());
    field.addEventListener('blur', () => resolve(true), { signal: listeners.signal });
  }).finally(() => listeners.abort());
}
