// Assertions for a test that are asked for by name: a wait's, a drop-down's choice, and a drag's result.
import type { ElementCheck, Locator } from '../../../../protocol/replay.ts';
import { fieldOf } from './fields.ts';
import { elementOf } from './ids.ts';
import { locatorOf, textForms } from './locators.ts';
import { controlOf } from './options.ts';
import { isVisibleForPlaywright, normalized } from './playwright-aria.ts';
import { PlaywrightQuery } from './playwright-query.ts';
import { checkOfHolder } from './line-checks.ts';
import { secretFields } from './secret-fields.ts';
import { textOf } from './text.ts';
import { lineageOf } from './tree.ts';
import { labelsOf } from './labels.ts';

const MAX_WRAPPERS = 5;

/** A hidden checkbox is visible as its label, and a wrapper with no size as its content. */
export function checkOfVisible(id: number): ElementCheck | undefined {
  const element = elementOf(id);
  const shown = [element, ...labelsOf(element), ...element.querySelectorAll('*')].find(isVisibleForPlaywright);
  const target = shown && locatorOf(shown);
  return target && { kind: 'visible', target };
}

export function checkOfChecked(id: number): ElementCheck | undefined {
  const { id: fieldId, checked } = fieldOf(id);
  const target = locatorOf(elementOf(fieldId));
  return target && { kind: 'checked', target, isNegated: checked !== true };
}

/** That a field holds what it holds now. */
export function checkOfValue(id: number): ElementCheck | undefined {
  const { id: fieldId, kind } = fieldOf(id);
  const field = elementOf(fieldId);
  const isNative =
    field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement || field instanceof HTMLSelectElement;
  if (isNative && field.value && secretFields.isSecret(field)) return undefined;
  const shown =
    field instanceof HTMLInputElement && !field.value && field.role === 'combobox' && textOf(controlOf(field));
  if (shown) return checkOfHolder(controlOf(field), shown);
  const query = new PlaywrightQuery();
  const target = locatorOf(field, { ignoresText: true }, query);
  if (!target) return undefined;
  if (isNative) return { kind: 'value', target, text: field.value };
  if (kind === 'slider') return { kind: 'attribute', target, name: 'aria-valuenow', text: field.ariaValueNow ?? '' };
  return { kind: 'text', target, text: query.textOf(field) };
}

/** That a drop-down that the page draws shows a choice. */
export function checksOfChoice(id: number, label: string): (ElementCheck | undefined)[] {
  const field = elementOf(id);
  if (field instanceof HTMLInputElement && field.value.includes(label)) {
    const value = checkOfValue(id);
    // Typing the label to find it gives the field that value too, so the list must also have closed.
    const isClosed = value && field.ariaExpanded === 'false';
    return [
      value,
      isClosed ? { kind: 'attribute', target: value.target, name: 'aria-expanded', text: 'false' } : undefined,
    ];
  }
  const holder = lineageOf(field)
    .slice(0, MAX_WRAPPERS)
    .find((each) => textOf(each).includes(label));
  return [holder && checkOfHolder(holder, label)];
}

export const checkOfDrop = (id: number, dragged: string): ElementCheck | undefined =>
  checkOfHolder(elementOf(id), dragged);

/** That the document shows a text, if it does. */
export function checkOfText(wanted: string): ElementCheck | undefined {
  const query = new PlaywrightQuery();
  const [form = { text: normalized(wanted) }] = textForms(normalized(wanted), false);
  const part = { by: 'text', ...form } as const;
  const all = query.all([part]);
  const visible = all.filter(isVisibleForPlaywright);
  if (!visible.length) return undefined;
  return { kind: 'visible', target: [{ ...part, isVisible: visible.length < all.length, nth: visible[1] && 0 }] };
}

/** The first of `guesses` that matches these elements and no others, if need be by leaving out hidden ones. */
export function locatorOfAll(guesses: Locator[], ids: number[]): Locator | undefined {
  const query = new PlaywrightQuery();
  const wanted = ids.map(elementOf);
  const onlyVisible = (guess: Locator) =>
    guess.map((part, index) => (index === guess.length - 1 ? { ...part, isVisible: true } : part));
  return guesses
    .flatMap((guess) => [guess, onlyVisible(guess)])
    .find((guess) => {
      const found = query.all(guess);
      return (
        found.length === wanted.length &&
        found.every((each) => wanted.some((one) => one.contains(each) || each.contains(one)))
      );
    });
}
