import { PortholeError } from '../../../../protocol/errors.ts';
import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, withElement } from '../tab/locate.ts';
import { quote, squash } from '../../../../protocol/quote.ts';
import { checkEditable, clearEditor, fieldNow, fieldOf, focusOn, holds, takesText, type PageField } from './fields.ts';
import { insertText, pressNamed, typeText } from './keyboard.ts';
import { PLAIN_CLICK } from './mouse.ts';
import { pressOn, reach } from './actionability.ts';
import { choose } from './select.ts';

const MAX_SLIDER_STEPS = 1_000;
const MAX_MASK_CHARS = 100;

const invalid = (call: PageOperation, field: PageField, why: string) =>
  new PortholeError('INVALID_ARGUMENT', `${labelOf(call, field)} ${why}`);

export function fill(call: PageOperation, { selector, value }: PageArgs<'fill'>): Promise<Block[]> {
  return withElement(call, selector, async (element) => {
    const field = await fieldOf(call, element);
    const notes = matchNote(element);
    if (field.kind === 'choice') return choose(call, field, [value], notes);
    if (field.kind === 'toggle') return toggle(call, field, value, notes);
    if (field.kind === 'file') throw invalid(call, field, 'takes files. Use browser_upload.');
    if (field.kind === 'none' || field.kind === 'frame') {
      const advice = 'Choose a field from browser_snapshot, or click this and use browser_type.';
      throw new PortholeError('ELEMENT_NOT_ACTIONABLE', `${labelOf(call, field)} is not editable. ${advice}`);
    }
    const isNumeric = field.kind === 'number' || field.kind === 'slider';
    if (isNumeric && !Number.isFinite(Number(value)))
      throw invalid(call, field, 'takes a number. Give one such as 12.5.');
    const watch = await checkAndWatch(call, field);
    await enter(call, watch, field, isNumeric || field.kind === 'picked' ? value.trim() : value);
    const allNotes = async () => [...notes, ...(await verify(call, watch, field, value))];
    return reportEffect(call, watch, allNotes, { hasSettled: true });
  });
}

/** In the main frame the check is one question, which the page answers before it takes the next. */
async function checkAndWatch(call: PageOperation, field: PageField): Promise<Watch> {
  const checked = checkEditable(call, field);
  if (field.world.frame.parent) await checked;
  const watching = Watch.begin(call, field.world, { field: field.id });
  await Promise.allSettled([checked, watching]);
  return checked.then(() => watching);
}

/** Resolves once the page has come to rest after it. */
async function enter(call: PageOperation, watch: Watch, field: PageField, value: string): Promise<void> {
  const isReplaced = takesText(field) && Boolean(value || field.value || field.kind === 'number');
  if (field.kind !== 'picked') await focusOn(call, field, isReplaced ? 'replace' : 'all');
  call.tab.pointer = field;
  call.done = `Filled ${labelOf(call, field)}`;
  if (field.kind === 'picked') {
    const problem = await call.answer(field.world.call('pickValue', field.id, value));
    if (problem) throw invalid(call, field, `${problem}. Give one like that.`);
  } else if (field.kind === 'slider') await slide(call, field, Number(value));
  else if (field.kind === 'editor') await replaceInEditor(call, value);
  else if (isReplaced) return replaceText(call, watch, field, field.multiline ? value : value.replace(/\r?\n/g, ' '));
  await watch.settle(call);
}

async function replaceInEditor(call: PageOperation, value: string): Promise<void> {
  await clearEditor(call);
  if (value) await insertText(call, value);
}

async function replaceText(call: PageOperation, watch: Watch, field: PageField, value: string): Promise<void> {
  await (value ? insertText(call, value) : pressNamed(call, 'Delete'));
  const { world, id } = field;
  const commits = field.kind !== 'rich' && value !== field.value;
  const ended = call.unlessLeaving(world.frame, optional(world.call('endText', id, commits)));
  const [outcome] = await Promise.all([ended, watch.settle(call)]);
  if (typeof outcome === 'object')
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(call, field)} passes the focus to ${labelOf(call, { world, ...outcome })}, so nothing was entered. Fill that one if it is meant.`,
    );
  if (outcome !== false || field.multiline || value.length > MAX_MASK_CHARS) return;
  // Some masks take nothing but keys.
  await typeText(call, world, value);
  await watch.settle(call);
}

/** A slider that the page draws itself is moved as a keyboard user moves it. */
async function slide(call: PageOperation, { world, id }: PageField, wanted: number): Promise<void> {
  let now = await call.answer(world.call('sliderValue', id));
  for (let steps = 0; now !== wanted && steps < MAX_SLIDER_STEPS; steps += 1) {
    await pressNamed(call, now < wanted ? 'ArrowRight' : 'ArrowLeft');
    const next = await call.answer(world.call('sliderValue', id));
    if (!(Math.abs(next - wanted) < Math.abs(now - wanted))) return;
    now = next;
  }
}

/** A mask or a limit may change the value, and a controlled field may put the old one back. */
async function verify(call: PageOperation, watch: Watch, before: PageField, wanted: string): Promise<string[]> {
  const after = before.kind !== 'editor' && (watch.fieldAtRest ?? (await fieldNow(call, before)));
  const essence = (value: string) =>
    before.kind === 'text' ? value.replace(/\r?\n/g, ' ') : squash(value).toLowerCase();
  if (!after || essence(after.value) === essence(wanted)) return [];
  const bare = (value: string) => value.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  if (after.value !== before.value || (after.value && bare(after.value) === bare(wanted)))
    return [
      `The page changed the value: the field holds ${holds(after)}${after.secret ? '' : `, not ${quote(wanted, 100)}`}.`,
    ];
  // A field that turns text into tags, or hands it on, is empty again although it took the value.
  if (!after.value && watch.hasChangedPage) return ['The field is empty again.'];
  const advice = 'Try another value, or browser_type.';
  throw new PortholeError(
    'ELEMENT_NOT_ACTIONABLE',
    `${labelOf(call, before)} refused the value, and holds ${holds(after)}. ${advice}`,
  );
}

async function toggle(call: PageOperation, field: PageField, value: string, notes: string[]): Promise<Block[]> {
  const word = value.trim().toLowerCase();
  const wanted = ['true', 'on', 'yes', '1', 'checked', 'check'].includes(word);
  if (!wanted && !['false', 'off', 'no', '0', 'unchecked', 'uncheck', ''].includes(word))
    throw invalid(call, field, 'is checked or not. Give "true" or "false".');
  const [label, state] = [labelOf(call, field), wanted ? 'checked' : 'unchecked'];
  if (field.checked === wanted) return [{ type: 'text', text: `${label} is already ${state}.` }];
  if (!wanted && field.head.startsWith('radio'))
    throw invalid(call, field, 'cannot be unchecked. Check another of its group.');
  const point = await reach(call, field, { enabled: true, stable: true });
  const watch = await Watch.begin(call, field.world);
  const done = `${wanted ? 'Checked' : 'Unchecked'} ${label}`;
  await pressOn(call, field, point, PLAIN_CLICK, done);
  if (field.checked === 'mixed' && (await fieldNow(call, field))?.checked === !wanted)
    await pressOn(call, field, point, PLAIN_CLICK, done);
  return reportEffect(call, watch, async () => {
    if (((await fieldNow(call, field))?.checked ?? wanted) === wanted) return notes;
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${label} was clicked but is not ${state}. See why with browser_snapshot.`,
    );
  });
}
