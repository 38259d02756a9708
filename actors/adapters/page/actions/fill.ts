import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, targetOf, withElement } from '../tab/locate.ts';
import { quote, squash } from '../../../../protocol/quote.ts';
import { checkEditable, fieldNow, fieldOf, focusOn, holds, noteOwnText, takesText, type PageField } from './fields.ts';
import { insertText, pressNamed, typeText } from './keyboard.ts';
import { PLAIN_CLICK } from './mouse.ts';
import { pressOn, actionablePoint } from './actionability.ts';
import { replaceDocument } from './editor.ts';
import { choose } from './select.ts';

const MAX_SLIDER_STEPS = 1_000;
const MAX_MASK_CHARS = 100;

const invalid = (operation: PageOperation, field: PageField, why: string) =>
  new PortholeError('INVALID_ARGUMENT', `${labelOf(operation, field)} ${why}`);

export function fill(operation: PageOperation, { selector, value }: PageArgs<'fill'>): Promise<ToolOutput> {
  return withElement(operation, selector, async (element) => {
    const field = await fieldOf(operation, element);
    const notes = matchNote(element);
    if (field.kind === 'choice') return choose(operation, field, [value], notes);
    if (field.kind === 'toggle') return toggle(operation, field, value, notes);
    if (field.kind === 'file') throw invalid(operation, field, 'takes files. Use browser_upload.');
    if (field.kind === 'none' || field.kind === 'frame') {
      const advice = 'Choose a field from browser_snapshot, or click this and use browser_type.';
      throw new PortholeError('ELEMENT_NOT_ACTIONABLE', `${labelOf(operation, field)} is not editable. ${advice}`);
    }
    const isNumeric = field.kind === 'number' || field.kind === 'slider';
    if (isNumeric && !Number.isFinite(Number(value)))
      throw invalid(operation, field, 'takes a number. Give one such as 12.5.');
    const watch = await checkAndWatch(operation, field);
    if (field.kind === 'editor') return fillEditor(operation, watch, field, value, notes);
    await enter(operation, watch, field, isNumeric || field.kind === 'picked' ? value.trim() : value);
    const allNotes = async () => [...notes, ...(await verify(operation, watch, field, value))];
    return reportEffect(operation, watch, allNotes, { hasSettled: true });
  });
}

/** In the main frame the check is one command, so the watch can be pipelined behind it. */
async function checkAndWatch(operation: PageOperation, field: PageField): Promise<Watch> {
  const checked = checkEditable(operation, field);
  if (field.world.frame.parent) await checked;
  const watching = Watch.begin(operation, field.world, { subject: { id: field.id, isFilled: true } });
  await Promise.allSettled([checked, watching]);
  return checked.then(() => watching);
}

/** Enters the value, and resolves once the page has settled. */
async function enter(operation: PageOperation, watch: Watch, field: PageField, value: string): Promise<void> {
  const isReplaced = takesText(field) && Boolean(value || field.value || field.kind === 'number');
  if (field.kind !== 'picked') await focusOn(operation, field, isReplaced ? 'replace' : 'all');
  noteOwnText(field, value);
  const entered = operation.replay.entered(value, field);
  if (field.kind !== 'slider')
    operation.replay.inputs = [{ kind: 'fill', target: watch.subject.locator, value: entered }];
  operation.tab.pointer = field;
  operation.action = { verb: 'fill', target: targetOf(operation, field) };
  if (field.kind === 'picked') {
    const problem = await operation.awaitReply(field.world.call('pickValue', field.id, value));
    if (problem) throw invalid(operation, field, `${problem}. Give one like that.`);
  } else if (field.kind === 'slider') await slide(operation, watch, field, Number(value));
  else if (isReplaced)
    return replaceText(operation, watch, field, field.multiline ? value : value.replace(/\r?\n/g, ' '));
  await watch.settle(operation);
}

async function fillEditor(operation: PageOperation, watch: Watch, editor: PageField, value: string, notes: string[]) {
  await focusOn(operation, editor, 'keep');
  operation.tab.pointer = editor;
  operation.action = { verb: 'fill', target: targetOf(operation, editor) };
  const target = watch.subject.locator;
  operation.replay.inputs = [
    { kind: 'press', target, key: 'Control+a' },
    value
      ? { kind: 'paste', target, value: operation.replay.entered(value, editor) }
      : { kind: 'press', target, key: 'Backspace' },
  ];
  const remarks = await replaceDocument(operation, editor, value);
  return reportEffect(operation, watch, () => [...notes, ...remarks]);
}

async function replaceText(operation: PageOperation, watch: Watch, field: PageField, value: string): Promise<void> {
  await (value ? insertText(operation, value) : pressNamed(operation, 'Delete'));
  const { world, id } = field;
  const commits = field.kind !== 'rich' && value !== field.value;
  const ended = operation.unlessNavigating(world.frame, optional(world.call('endText', id, commits)));
  const [outcome] = await Promise.all([ended, watch.settle(operation)]);
  if (typeof outcome === 'object')
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(operation, field)} passes the focus to ${labelOf(operation, { world, ...outcome })}, so nothing was entered. Fill that one if it is meant.`,
    );
  if (outcome !== false || field.multiline || value.length > MAX_MASK_CHARS) return;
  // Some input masks accept only key events.
  const target = watch.subject.locator;
  operation.replay.inputs = [
    { kind: 'fill', target, value: { text: '' } },
    { kind: 'type', target, value: operation.replay.entered(value, field) },
  ];
  await typeText(operation, world, value);
  await watch.settle(operation);
}

/** Moves a custom (ARIA) slider with the arrow keys. */
async function slide(operation: PageOperation, watch: Watch, { world, id }: PageField, wanted: number): Promise<void> {
  let now = await operation.awaitReply(world.call('sliderValue', id));
  for (let steps = 0; now !== wanted && steps < MAX_SLIDER_STEPS; steps += 1) {
    const key = now < wanted ? 'ArrowRight' : 'ArrowLeft';
    operation.replay.inputs = [{ kind: 'press', target: watch.subject.locator, key, times: steps + 1 }];
    await pressNamed(operation, key);
    const next = await operation.awaitReply(world.call('sliderValue', id));
    if (!(Math.abs(next - wanted) < Math.abs(now - wanted))) return;
    now = next;
  }
}

/** A mask or a limit may change the value, and a controlled field may put the old one back. */
async function verify(operation: PageOperation, watch: Watch, before: PageField, wanted: string): Promise<string[]> {
  const after = watch.fieldAtRest ?? (await fieldNow(operation, before));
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
    `${labelOf(operation, before)} refused the value, and holds ${holds(after)}. ${advice}`,
  );
}

async function toggle(operation: PageOperation, field: PageField, value: string, notes: string[]): Promise<ToolOutput> {
  const word = value.trim().toLowerCase();
  const wanted = ['true', 'on', 'yes', '1', 'checked', 'check'].includes(word);
  if (!wanted && !['false', 'off', 'no', '0', 'unchecked', 'uncheck', ''].includes(word))
    throw invalid(operation, field, 'is checked or not. Give "true" or "false".');
  const [label, state] = [labelOf(operation, field), wanted ? 'checked' : 'unchecked'];
  if (field.checked === wanted) return { content: [text(`${label} is already ${state}.`)] };
  if (!wanted && field.head.startsWith('radio'))
    throw invalid(operation, field, 'cannot be unchecked. Check another of its group.');
  const point = await actionablePoint(operation, field, { enabled: true, stable: true });
  const watch = await Watch.begin(operation, field.world, { subject: { id: field.id, isFilled: true } });
  operation.replay.inputs = [{ kind: 'check', ...watch.subject.spot, isChecked: wanted }];
  const action = { verb: wanted ? 'check' : 'uncheck', target: targetOf(operation, field) } as const;
  await pressOn(operation, field, point, PLAIN_CLICK, action);
  if (field.checked === 'mixed' && (await fieldNow(operation, field))?.checked === !wanted)
    await pressOn(operation, field, point, PLAIN_CLICK, action);
  return reportEffect(operation, watch, async () => {
    if (((await fieldNow(operation, field))?.checked ?? wanted) === wanted) return notes;
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${label} was clicked but is not ${state}. See why with browser_snapshot.`,
    );
  });
}
