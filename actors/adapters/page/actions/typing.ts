import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, matchNote, Obstacle, reading, withElement } from '../tab/locate.ts';
import { pageOfText } from '../../../../protocol/paging.ts';
import { count, quote } from '../../../../protocol/quote.ts';
import {
  checkEditable,
  clearEditor,
  fieldNow,
  fieldOf,
  focused,
  focusOn,
  holds,
  takesText,
  type PageField,
} from './fields.ts';
import { press, pressNamed, typeText } from './keyboard.ts';
import { parseChord, type Chord } from '../../../../protocol/keys.ts';
import { PLAIN_CLICK } from './mouse.ts';
import { pressOn, reach } from './actionability.ts';

/** More could not be typed within a call's deadline. */
const MAX_TYPED_CHARS = 5_000;

export function type(call: PageOperation, args: PageArgs<'type'>): Promise<Block[]> {
  if (args.text.length > MAX_TYPED_CHARS)
    throw new PortholeError('LIMIT_REACHED', `At most ${MAX_TYPED_CHARS} characters can be typed. Use browser_fill.`);
  if (args.selector)
    return withElement(call, args.selector, async (element) => {
      const field = await fieldOf(call, element);
      await checkEditable(call, field);
      const watch = await Watch.begin(call, field.world);
      return typeInto(call, watch, await takeFocus(call, field, args.clear), args, matchNote(element));
    });
  return reading(call, undefined, async () => {
    const { field } = await focused(call);
    if (!field) throw new Obstacle('No element has the focus, so the text would go nowhere. Pass a selector.');
    if (field.readOnly) throw new Obstacle(`${labelOf(call, field)} has the focus, but is read-only. Pass a selector.`);
    const watch = await Watch.begin(call, field.world);
    if (args.clear) await focusOn(call, field, 'all');
    return typeInto(call, watch, field, args, []);
  });
}

/** An editor or a terminal may pass the focus to a hidden field of its own when it is clicked. */
async function takeFocus(call: PageOperation, field: PageField, clear = false): Promise<PageField> {
  const caret = clear ? 'all' : 'end';
  if (await call.answer(field.world.call('focus', field.id, caret))) return field;
  await pressOn(
    call,
    field,
    await reach(call, field, { stable: true }),
    PLAIN_CLICK,
    `Clicked ${labelOf(call, field)}`,
  );
  const now = (await focused(call)).field;
  if (!now)
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(call, field)} takes no text, even when clicked. Choose a field from browser_snapshot.`,
    );
  if (clear) await focusOn(call, now, caret);
  return now;
}

async function typeInto(call: PageOperation, watch: Watch, field: PageField, args: PageArgs<'type'>, notes: string[]) {
  const { text, clear, submit } = args;
  call.tab.pointer = field;
  call.done = `Typed into ${labelOf(call, field)}`;
  if (clear && field.kind === 'editor') await clearEditor(call);
  else if (clear && field.value) await pressNamed(call, 'Backspace');
  // The keys of a date go to its parts in the order of the locale, which makes nonsense of the standard form.
  const isPicked =
    field.kind === 'picked' && text && !(await call.answer(field.world.call('pickValue', field.id, text)));
  if (!isPicked) await typeText(call, field.world, text);
  const after = takesText(field) && text && !text.includes('\n') ? await fieldNow(call, field) : undefined;
  const isUnchanged = after?.value === (clear ? '' : field.value);
  const isAsTyped = !after || (after.value.replace(/\s/g, ' ').includes(text.trim()) && !isUnchanged);
  // The boxes of a one-time code pass the focus on.
  const hasMovedOn = !isAsTyped && (await focused(call)).field?.id !== field.id;
  if (submit) {
    call.done += ' and pressed Enter';
    await pressNamed(call, 'Enter');
  }
  return reportEffect(call, watch, () => {
    if (isAsTyped || hasMovedOn) return notes;
    if (!isUnchanged || submit || watch.hasChangedPage || watch.requests.length || after.value.includes(text))
      return [...notes, `The page changed what was typed: the field holds ${holds(after)}.`];
    const advice = 'See what it takes with browser_snapshot, or try other text.';
    throw new PortholeError(
      'ELEMENT_NOT_ACTIONABLE',
      `${labelOf(call, field)} refused the text, and holds ${holds(after)}. ${advice}`,
    );
  });
}

export function pressKey(call: PageOperation, { key, selector }: PageArgs<'press_key'>): Promise<Block[]> {
  const chord = parseChord(key);
  const name = [...chord.modifiers, chord.key.key === ' ' ? 'Space' : chord.key.key].join('+');
  if (!selector) return pressOnFocused(call, chord, `Pressed ${name}`);
  return withElement(call, selector, async (element) => {
    const field = await fieldOf(call, element);
    const isPage = /^(body|html)$/.test(element.head);
    if (isPage) return pressOnFocused(call, chord, `Pressed ${name}`);
    await reach(call, field, { enabled: true, focusOnly: true });
    await focusOn(call, field, 'end');
    return pressOnFocused(call, chord, `Pressed ${name}`, matchNote(element));
  });
}

function pressOnFocused(call: PageOperation, chord: Chord, done: string, notes: string[] = []): Promise<Block[]> {
  return reading(call, undefined, async () => {
    const { world, field } = await focused(call);
    const watch = await Watch.begin(call, world);
    call.done = field ? `${done} on ${labelOf(call, field)}` : done;
    await press(call, chord);
    return reportEffect(call, watch, async () => {
      const now = watch.hasNewDocument
        ? undefined
        : await call.unlessLeaving(
            world.frame,
            focused(call).catch(() => undefined),
          );
      const hasMoved = now?.field && (now.field.id !== field?.id || now.world !== world);
      return now?.field && hasMoved ? [...notes, `The focus is now on ${labelOf(call, now.field)}.`] : notes;
    });
  });
}

export async function clipboard(call: PageOperation, args: PageArgs<'clipboard'>): Promise<Block[]> {
  const own = call.tab.browser.clipboard;
  if (args.action === 'read') {
    const held = await call.answer(own.read());
    return held ? pageOfText(held).slice(0, 1) : [text('The clipboard holds no text.')];
  }
  if (args.text !== undefined) await call.answer(own.write(args.text));
  if (args.action === 'write') {
    if (args.text === undefined) throw new PortholeError('INVALID_ARGUMENT', 'There is nothing to write. Give text.');
    return [text(`The clipboard holds ${count(args.text.length, 'character')}: ${quote(args.text, 100)}.`)];
  }
  return pressOnFocused(call, parseChord('Control+V'), 'Pasted');
}
