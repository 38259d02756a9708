import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type ToolOutput } from '../../../../protocol/result.ts';
import type { Input, Locator } from '../../../../protocol/replay.ts';
import type { Action } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import { replayTargetIn } from '../frames/locators.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, NotActionable, reading, targetOf, withElement } from '../tab/locate.ts';
import { headOf } from '../../../../protocol/paging.ts';
import { count, quote } from '../../../../protocol/quote.ts';
import {
  checkEditable,
  fieldNow,
  fieldOf,
  focused,
  focusOn,
  holds,
  noteOwnText,
  takesText,
  type PageField,
} from './fields.ts';
import { clearEditor, moveToEnd, typeCode } from './editor.ts';
import { press, pressNamed, typeText } from './keyboard.ts';
import { parseChord, type Chord } from '../../../../protocol/keys.ts';
import { isMacBrowser } from '../../sidecar/user-agent.ts';
import { clickAction, PLAIN_CLICK } from './mouse.ts';
import { pressOn, actionablePoint } from './actionability.ts';

/** More could not be typed within a call's deadline. */
const MAX_TYPED_CHARS = 5_000;

export function type(operation: PageOperation, args: PageArgs<'type'>): Promise<ToolOutput> {
  if (args.text.length > MAX_TYPED_CHARS)
    throw new PortholeError('LIMIT_REACHED', `At most ${MAX_TYPED_CHARS} characters can be typed. Use browser_fill.`);
  if (args.selector)
    return withElement(operation, args.selector, async (element) => {
      const field = await fieldOf(operation, element);
      await checkEditable(operation, field);
      const watch = await Watch.begin(operation, field.world, { subject: { id: field.id, isFilled: true } });
      return typeInto(operation, watch, await takeFocus(operation, watch, field, args.clear), args, matchNote(element));
    });
  return reading(operation, undefined, async () => {
    const { field } = await focused(operation);
    if (!field) throw new NotActionable('No element has the focus, so the text would go nowhere. Pass a selector.');
    if (field.readOnly)
      throw new NotActionable(`${labelOf(operation, field)} has the focus, but is read-only. Pass a selector.`);
    const watch = await Watch.begin(operation, field.world, { subject: { id: field.id, isFilled: true } });
    if (args.clear) await focusOn(operation, field, 'all');
    return typeInto(operation, watch, field, args, []);
  });
}

/** An editor or a terminal may pass the focus to a hidden field of its own when it is clicked. */
async function takeFocus(operation: PageOperation, watch: Watch, field: PageField, clear = false): Promise<PageField> {
  const caret = clear ? 'all' : 'end';
  const { world, id } = field;
  const movesCaret = field.isCode && !clear && !(await operation.awaitReply(world.call('hasFocus', id)));
  if (await operation.awaitReply(world.call('focus', id, caret))) {
    const { locator: target, isFocused } = watch.subject;
    // Playwright puts the caret at the start of a field that it focuses.
    const key = field.multiline || field.isCode ? 'Control+End' : 'End';
    operation.replay.inputs = !clear && !isFocused && field.value ? [{ kind: 'press', target, key }] : [];
    if (movesCaret) await moveToEnd(operation, field);
    return field;
  }
  operation.replay.inputs = [{ kind: 'click', target: watch.subject.locator }];
  await pressOn(
    operation,
    field,
    await actionablePoint(operation, field, { stable: true }),
    PLAIN_CLICK,
    clickAction(PLAIN_CLICK, targetOf(operation, field)),
  );
  const now = (await focused(operation)).field;
  if (!now)
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(operation, field)} takes no text, even when clicked. Choose a field from browser_snapshot.`,
    );
  watch.subject = await operation.awaitReply(replayTargetIn(now));
  if (clear) await focusOn(operation, now, caret);
  return now;
}

async function typeInto(
  operation: PageOperation,
  watch: Watch,
  field: PageField,
  args: PageArgs<'type'>,
  firstNotes: string[],
) {
  const { text, clear, submit } = args;
  operation.tab.pointer = field;
  const target = targetOf(operation, field);
  operation.action = { verb: 'type', target, submitted: false };
  operation.replay.inputs.push(...typedInputs(operation, watch.subject.locator, field, args));
  if (clear || !field.value) noteOwnText(field, text);
  if (clear && field.kind === 'editor') await clearEditor(operation, field);
  else if (clear && field.value) await pressNamed(operation, 'Backspace');
  // A date input takes keys in the locale's order of day and month, so an ISO date is set directly.
  const isPicked =
    field.kind === 'picked' && text && !(await operation.awaitReply(field.world.call('pickValue', field.id, text)));
  const notes = [...firstNotes, ...(field.isCode ? await typeCode(operation, field, text) : [])];
  if (!isPicked && !field.isCode) await typeText(operation, field.world, text);
  const after = takesText(field) && text && !text.includes('\n') ? await fieldNow(operation, field) : undefined;
  const isUnchanged = after?.value === (clear ? '' : field.value);
  const isAsTyped = !after || (after.value.replace(/\s/g, ' ').includes(text.trim()) && !isUnchanged);
  // Each box of a one-time code moves the focus to the next.
  const hasMovedOn = !isAsTyped && (await focused(operation)).field?.id !== field.id;
  if (submit) {
    operation.action = { verb: 'type', target, submitted: true };
    await pressNamed(operation, 'Enter');
  }
  return reportEffect(operation, watch, () => {
    if (isAsTyped || hasMovedOn) return notes;
    if (!isUnchanged || submit || watch.hasChangedPage || watch.requests.length || after.value.includes(text))
      return [...notes, `The page changed what was typed: the field holds ${holds(after)}.`];
    const advice = 'See what it takes with browser_snapshot, or try other text.';
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(operation, field)} refused the text, and holds ${holds(after)}. ${advice}`,
    );
  });
}

function typedInputs(
  operation: PageOperation,
  target: Locator | undefined,
  field: PageField,
  args: PageArgs<'type'>,
): Input[] {
  const { text, clear, submit } = args;
  const key = (name: string): Input => ({ kind: 'press', target, key: name });
  const kind = field.isCode ? 'paste' : field.kind === 'picked' && /^[\d:TW-]+$|^#/.test(text) ? 'fill' : 'type';
  const clearing: Input[] = takesText(field)
    ? [{ kind: 'fill', target, value: { text: '' } }]
    : [key('Control+a'), key('Backspace')];
  return [
    ...(clear && field.value && kind !== 'fill' ? clearing : []),
    ...(text ? [{ kind, target, value: operation.replay.entered(text, field) } satisfies Input] : []),
    ...(submit ? [key('Enter')] : []),
  ];
}

const chordName = ({ modifiers, key }: Chord) => [...modifiers, key.key === ' ' ? 'Space' : key.key].join('+');

export function pressKey(operation: PageOperation, { key, selector }: PageArgs<'press_key'>): Promise<ToolOutput> {
  const chord = parseChord(key, isMacBrowser(operation.tab.browser.traits));
  const action = { verb: 'press', key: chordName(chord) } as const;
  if (!selector) return pressOnFocused(operation, chord, action);
  return withElement(operation, selector, async (element) => {
    const field = await fieldOf(operation, element);
    const isPage = /^(body|html)$/.test(element.head);
    if (isPage) return pressOnFocused(operation, chord, action);
    await actionablePoint(operation, field, { enabled: true, focusOnly: true });
    await focusOn(operation, field, 'end');
    return pressOnFocused(operation, chord, action, matchNote(element));
  });
}

function pressOnFocused(
  operation: PageOperation,
  chord: Chord,
  action: Extract<Action, { verb: 'press' | 'paste' }>,
  notes: string[] = [],
): Promise<ToolOutput> {
  return reading(operation, undefined, async () => {
    const { world, field } = await focused(operation);
    const watch = await Watch.begin(operation, world, { subject: field && { id: field.id } });
    const isSecretKey =
      field?.secret && /^.$/u.test(chord.key.key) && chord.modifiers.every((held) => held === 'Shift');
    operation.replay.inputs.push(
      isSecretKey
        ? { kind: 'unexportable', reason: 'A key was pressed in a secret field' }
        : { kind: 'press', target: watch.subject.locator, key: chordName(chord) },
    );
    operation.action = { ...action, target: field && targetOf(operation, field) };
    await press(operation, chord);
    return reportEffect(operation, watch, async () => {
      const now = watch.hasNewDocument
        ? undefined
        : await operation.unlessNavigating(
            world.frame,
            focused(operation).catch(() => undefined),
          );
      const hasMoved = now?.field && (now.field.id !== field?.id || now.world !== world);
      return now?.field && hasMoved ? [...notes, `The focus is now on ${labelOf(operation, now.field)}.`] : notes;
    });
  });
}

export async function clipboard(operation: PageOperation, args: PageArgs<'clipboard'>): Promise<ToolOutput> {
  const own = operation.tab.browser.clipboard;
  if (args.action === 'read') {
    const held = await operation.awaitReply(own.read());
    return {
      content: held
        ? [text(headOf(operation.tab.browser.maskSecrets(held), operation.pageSize()))]
        : [text('The clipboard holds no text.')],
    };
  }
  if (args.text !== undefined) {
    await operation.awaitReply(own.write(args.text));
    const field = args.action === 'paste' ? (await focused(operation)).field : undefined;
    operation.replay.inputs = [{ kind: 'copy', value: operation.replay.entered(args.text, field) }];
  }
  if (args.action === 'write') {
    if (args.text === undefined) throw new PortholeError('INVALID_ARGUMENT', 'There is nothing to write. Give text.');
    return {
      content: [text(`The clipboard holds ${count(args.text.length, 'character')}: ${quote(args.text, 100)}.`)],
    };
  }
  return pressOnFocused(operation, parseChord('Control+V'), { verb: 'paste' });
}
