import type { Protocol } from 'devtools-protocol';
import { optional } from '../cdp/session.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { World } from '../frames/world.ts';
import {
  bitsOf,
  keyFor,
  MODIFIER_BITS,
  namedKey,
  type Chord,
  type Key,
  type Modifier,
} from '../../../../protocol/keys.ts';

type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

/** Chromium binds these to Control or to Meta by platform, and an agent cannot know which it is on. */
const EDITING_COMMANDS = new Map([
  ['a', 'selectAll'],
  ['c', 'copy'],
  ['x', 'cut'],
  ['v', 'paste'],
  ['z', 'undo'],
  ['Z', 'redo'],
  ['y', 'redo'],
]);

/** A key event carries no more text than this. */
const MAX_KEY_TEXT_UNITS = 3;

/** Pacing doubles the time of a key, which longer text cannot spare. */
const MAX_PACED_CHARS = 1_000;

const eventOf = (type: KeyEvent['type'], { key, code, keyCode }: Key, modifiers: number): KeyEvent => ({
  type,
  key,
  code,
  windowsVirtualKeyCode: keyCode,
  modifiers,
  isKeypad: code.startsWith('Numpad'),
});

/** Returns the keydown and keyup events for the modifiers. */
export function holding(modifiers: Modifier[]): { down: KeyEvent[]; up: KeyEvent[] } {
  const event = (type: KeyEvent['type'], name: Modifier, held: number) => ({
    ...eventOf(type, namedKey(name), bitsOf(modifiers.slice(0, held))),
    location: 1,
  });
  return {
    down: modifiers.map((name, index) => event('rawKeyDown', name, index + 1)),
    up: modifiers.map((name, index) => event('keyUp', name, index)).reverse(),
  };
}

export async function sendKeys(operation: PageOperation, events: KeyEvent[]): Promise<void> {
  if (operation.inputCheck) await operation.inputCheck.keys(events);
  operation.deadline.signal.throwIfAborted();
  if (events.length) operation.firstInputAt ??= performance.now();
  await operation.awaitReply(
    Promise.all(events.map((event) => operation.tab.session.send('Input.dispatchKeyEvent', event))),
  );
}

export function press(operation: PageOperation, { modifiers, key }: Chord): Promise<void> {
  const bits = bitsOf(modifiers) | (key.shifted ? MODIFIER_BITS.Shift : 0);
  const text = bits & ~MODIFIER_BITS.Shift ? undefined : key.text;
  const isShortcut = (modifiers.includes('Control') || modifiers.includes('Meta')) && !modifiers.includes('Alt');
  const command = isShortcut && EDITING_COMMANDS.get(key.key);
  const { down, up } = holding(modifiers);
  const pressed = { ...eventOf(text ? 'keyDown' : 'rawKeyDown', key, bits), text, commands: command ? [command] : [] };
  return sendKeys(operation, [...down, pressed, eventOf('keyUp', key, bits), ...up]);
}

export const pressNamed = (operation: PageOperation, name: string): Promise<void> =>
  press(operation, { modifiers: [], key: namedKey(name) });

export async function insertText(operation: PageOperation, text: string): Promise<void> {
  if (operation.inputCheck) await operation.inputCheck.keys([{ type: 'char' }]);
  operation.deadline.signal.throwIfAborted();
  operation.firstInputAt ??= performance.now();
  await operation.awaitReply(operation.tab.session.send('Input.insertText', { text }));
}

/** Each key waits for the one before, so that a page which moves the focus or reformats as it goes can keep up. */
export async function typeText(operation: PageOperation, world: World, text: string): Promise<void> {
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    // A tab is text here: the key would move the focus, and the rest would land in another field.
    if (segment.length > MAX_KEY_TEXT_UNITS || segment === '\t') await insertText(operation, segment);
    else await press(operation, { modifiers: [], key: keyFor(segment) });
    // Chromium handles input before timers, so without this a page's own work between keys would never get a turn.
    if (text.length <= MAX_PACED_CHARS) await operation.unlessNavigating(world.frame, optional(world.call('nextLull')));
  }
}
