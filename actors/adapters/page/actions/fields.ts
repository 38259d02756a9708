// Helpers that `fill` and `type` share: finding and focusing a field, and reading its value afterwards.
import { optional } from '../cdp/session.ts';
import type { Field } from '../in-page/fields.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { labelOf, NotActionable } from '../tab/locate.ts';
import type { PageElement, World } from '../frames/world.ts';
import { quote } from '../../../../protocol/quote.ts';
import { actionablePoint } from './actionability.ts';

export type PageField = Field & { world: World };

export const takesText = ({ kind }: Field): boolean => kind === 'text' || kind === 'number' || kind === 'rich';

export async function fieldOf(
  operation: PageOperation,
  { world, id, field: known }: PageElement & { field?: Field },
): Promise<PageField> {
  // A read-only textarea may be a decoy beside an editor's real input.
  if (known?.id === id && !known.readOnly) return { world, ...known };
  const field = { world, ...(await operation.awaitReply(world.call('fieldOf', id))) };
  // Many rich text editors are a frame whose body is editable.
  const frame = field.kind === 'frame' && (await operation.awaitReply(frameIn(field)));
  const inner = frame && (await operation.world(frame));
  const body = inner && (await operation.awaitReply(inner.call('find', 'body')));
  if (!inner || !body || body === 'invalid') return field;
  const editor = await fieldOf(operation, { world: inner, id: body.id });
  return takesText(editor) ? editor : field;
}

/** Returns the field's current state, or undefined if the action removed it. */
export async function fieldNow(operation: PageOperation, { world, id }: PageElement): Promise<Field | undefined> {
  return operation.unlessNavigating(world.frame, optional(world.call('fieldOf', id)));
}

export async function checkEditable(operation: PageOperation, field: PageField): Promise<void> {
  await actionablePoint(operation, field, { enabled: true, focusOnly: true });
  if (field.readOnly)
    throw new NotActionable(
      `${labelOf(operation, field)} is read-only. Click it to see whether it opens a picker, or leave it.`,
    );
}

export async function focusOn(
  operation: PageOperation,
  field: PageField,
  caret: 'replace' | 'all' | 'end' | 'keep',
): Promise<void> {
  operation.deadline.signal.throwIfAborted();
  const { world, id } = field;
  if (await operation.awaitReply(caret === 'replace' ? world.call('focusForText', id) : world.call('focus', id, caret)))
    return;
  throw new NotActionable(
    `${labelOf(operation, field)} does not take the focus. Click it, then type without a selector.`,
  );
}

/** Returns the focused element, in whichever frame, and that frame's world. */
export async function focused(operation: PageOperation): Promise<{ world: World; field?: PageField }> {
  for (let world = await operation.world(); ;) {
    const field = await operation.awaitReply(world.call('focusedField'));
    const frame = field?.isFrame && (await operation.awaitReply(frameIn({ world, id: field.id })));
    if (!frame) return { world, field: field ? { world, ...field } : undefined };
    world = await operation.world(frame);
  }
}

/** Tells the page's helpers that the field's whole value is about to be the agent's own, which need not be masked. */
export function noteOwnText({ world, id, secret }: PageField, text: string): void {
  if (secret) void optional(world.call('noteAgentText', id, text));
}

export const holds = ({ secret, value }: Field): string =>
  secret ? `${value.length} characters` : value ? quote(value, 300) : 'nothing';
