import { fieldOf } from './fields.ts';
import { elementOf } from './ids.ts';
import { choicesOf } from './options.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { textOf } from './text.ts';
import { attributeOf } from './tree.ts';

/** The ways to write what an element holds, the one that it shows first. A masked field's value never leaves the page. */
export function valuesOf(id: number): { values: string[]; isMasked: boolean } {
  const { id: fieldId, kind, value } = fieldOf(id);
  const field = elementOf(fieldId);
  if (secretFields.isMasked(field)) return { values: [value && MASK], isMasked: true };
  const values = [value];
  if (field instanceof HTMLSelectElement) values.push([...field.selectedOptions].map((each) => each.value).join(', '));
  // A drop-down that the page draws shows its choice beside an input that stays empty.
  else if (!value && (kind === 'choice' || attributeOf(field, 'role') === 'combobox'))
    values[0] = choicesOf(fieldId, false).shown.join(', ');
  else if (!value && kind === 'none') values[0] = textOf(field);
  return { values, isMasked: false };
}
