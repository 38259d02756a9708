// Enters text into an editor that keeps its own document. Keys would get auto-indentation and auto-closed brackets.
import { PortholeError } from '../../../../protocol/errors.ts';
import { parseChord } from '../../../../protocol/keys.ts';
import { quote } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { fieldNow, type PageField } from './fields.ts';
import { insertText, press, pressNamed, typeText } from './keyboard.ts';

/** Up to the last character that an editor may pair or re-indent. */
const PASTED_PART = /^.*[()[\]{}<>'"`:*\t]/;

const MAX_CHECKED_CHARS = 20;

/** An editor has its own line endings, and may copy its last line with one. */
const normalized = (text: string) => text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').replace(/\n$/, '');

const withoutSpaces = (text: string) => text.replace(/\s/g, '');

async function selectAll(operation: PageOperation, { world }: PageField): Promise<void> {
  await press(operation, parseChord(await operation.awaitReply(world.call('selectAllChord'))));
}

export async function clearEditor(operation: PageOperation, editor: PageField): Promise<void> {
  await selectAll(operation, editor);
  await pressNamed(operation, 'Backspace');
}

export async function moveToEnd(operation: PageOperation, editor: PageField): Promise<void> {
  await selectAll(operation, editor);
  await pressNamed(operation, 'ArrowRight');
}

/** Returns false if the editor takes no pastes. */
async function paste(operation: PageOperation, { world, id }: PageField, text: string): Promise<boolean> {
  await operation.inputCheck?.keys([{ type: 'char' }]);
  operation.deadline.signal.throwIfAborted();
  return operation.awaitReply(world.call('pasteInto', id, text));
}

/** Selects the whole document, and returns its text if the editor lets it be read. */
async function selectDocument(operation: PageOperation, editor: PageField): Promise<string | undefined> {
  const { world, id } = editor;
  await selectAll(operation, editor);
  const text = await operation.unlessNavigating(world.frame, optional(world.call('selectedDocument', id)));
  return typeof text === 'string' ? normalized(text) : undefined;
}

const refused = (operation: PageOperation, editor: PageField) =>
  new PortholeError(
    'ELEMENT_NOT_ACTIONABLE',
    `${labelOf(operation, editor)} refused the text, and may be read-only. See what it holds with browser_snapshot.`,
  );

/** Replaces the focused editor's document, and reads it back. Returns notes for the reply. */
export async function replaceDocument(operation: PageOperation, editor: PageField, value: string): Promise<string[]> {
  const before = await selectDocument(operation, editor);
  if (!value || !(await paste(operation, editor, value))) {
    await pressNamed(operation, 'Backspace');
    if (value) await insertText(operation, value);
  }
  if (!editor.isCode) return [];
  const after = await selectDocument(operation, editor);
  await pressNamed(operation, 'ArrowRight');
  if (after === undefined || after === normalized(value)) return [];
  if (after === before) throw refused(operation, editor);
  return [`The page changed the value: the editor holds ${quote(after, 300)}, not ${quote(value, 100)}.`];
}

/** Types at the caret. The end of a single line is sent as keys, so that completions open as they do for a person. */
export async function typeCode(operation: PageOperation, editor: PageField, text: string): Promise<string[]> {
  const before = await fieldNow(operation, editor);
  const pasted = /[\r\n]/.test(text) ? text : (PASTED_PART.exec(text)?.[0] ?? '');
  const isPasted = pasted && (await paste(operation, editor, pasted));
  await typeText(operation, editor.world, isPasted ? text.slice(pasted.length) : text);
  await operation.unlessNavigating(editor.world.frame, optional(editor.world.call('nextFrame')));
  const after = await fieldNow(operation, editor);
  // An editor draws only the lines near its caret, and may wrap them.
  const lastLine = withoutSpaces(text.trimEnd().split('\n').pop() ?? '').slice(-MAX_CHECKED_CHARS);
  if (!after?.showsText || withoutSpaces(after.value).includes(lastLine)) return [];
  if (after.value === before?.value) throw refused(operation, editor);
  return [`The page changed what was typed: the editor shows ${quote(after.value, 300)}.`];
}
