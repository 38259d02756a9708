// Sorts the person's keys into those that edit a field, which make one fill together, and those that are steps of their own.
import { MODIFIER_BITS, type Modifier } from '../../../../protocol/keys.ts';
import type { InputOf } from '../../../../protocol/viewer.ts';
import type { Field } from '../in-page/fields.ts';

const MODIFIERS: Modifier[] = ['Control', 'Alt', 'Meta', 'Shift'];
const TYPED_IN: Field['kind'][] = ['text', 'number', 'picked', 'rich', 'editor'];

export const modifiersIn = (bits: number): Modifier[] => MODIFIERS.filter((name) => bits & MODIFIER_BITS[name]);

export const isTypedIn = ({ kind, readOnly }: Field): boolean => TYPED_IN.includes(kind) && !readOnly;

export const isModifier = (key: string): boolean =>
  /^(Alt|AltGraph|Control|Meta|Shift|CapsLock|Unidentified)$/.test(key);

/** As Playwright writes it, such as `Control+k`. Shift is already in a character that it types. */
export function chordOf({ key, modifiers, text }: InputOf<'key'>): string {
  const isCharacter = text === key && key !== ' ';
  return [...(isCharacter ? [] : modifiersIn(modifiers)), key === ' ' ? 'Space' : key].join('+');
}

/** What a key does in a field that takes text. A key that only `moves` the caret or selects is no step. */
export function roleOfKey(
  { key, text, command, modifiers }: InputOf<'key'>,
  field: Field,
): 'edits' | 'moves' | 'presses' {
  const isMultiline = field.multiline || field.kind === 'editor';
  if (key === 'Enter')
    return isMultiline && !modifiersIn(modifiers).some((name) => name !== 'Shift') ? 'edits' : 'presses';
  if (command) return /^(cut|undo|redo|delete)/.test(command) ? 'edits' : 'moves';
  if (text || key === 'Backspace' || key === 'Delete') return 'edits';
  if (key === 'ArrowUp' || key === 'ArrowDown') {
    if (field.kind === 'number' || field.kind === 'picked') return 'edits';
    return isMultiline ? 'moves' : 'presses';
  }
  return /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) ? 'moves' : 'presses';
}
