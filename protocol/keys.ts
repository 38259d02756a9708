import { PortholeError } from './errors.ts';
import { quote } from './quote.ts';

/** A key of a US keyboard, as a page's events name it. */
export interface Key {
  key: string;
  code: string;
  keyCode: number;
  /** The text that the key types. */
  text?: string;
  /** The character needs Shift. */
  shifted?: boolean;
}

export const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
export type Modifier = keyof typeof MODIFIER_BITS;

export interface Chord {
  modifiers: Modifier[];
  key: Key;
}

// prettier-ignore
const KEY_CODES = {
  Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Pause: 19, CapsLock: 20, Escape: 27, PageUp: 33,
  PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, PrintScreen: 44,
  Insert: 45, Delete: 46, Meta: 91, ContextMenu: 93, NumLock: 144, ScrollLock: 145,
};

// prettier-ignore
const ALIASES = {
  return: 'Enter', esc: 'Escape', del: 'Delete', ins: 'Insert', left: 'ArrowLeft', up: 'ArrowUp',
  right: 'ArrowRight', down: 'ArrowDown', pgup: 'PageUp', pgdn: 'PageDown', ctrl: 'Control', ctl: 'Control',
  controlormeta: 'Control', mod: 'Control', cmd: 'Meta', command: 'Meta', win: 'Meta', super: 'Meta', option: 'Alt',
  opt: 'Alt', spacebar: ' ', plus: '+',
};

type Printable = [code: string, keyCode: number, plain: string, shifted: string];

// prettier-ignore
const PRINTABLE: Printable[] = [
  ['Space', 32, ' ', ' '], ['Semicolon', 186, ';', ':'], ['Equal', 187, '=', '+'], ['Comma', 188, ',', '<'],
  ['Minus', 189, '-', '_'], ['Period', 190, '.', '>'], ['Slash', 191, '/', '?'], ['Backquote', 192, '`', '~'],
  ['BracketLeft', 219, '[', '{'], ['Backslash', 220, '\\', '|'], ['BracketRight', 221, ']', '}'], ['Quote', 222, "'", '"'],
  ...Array.from(')!@#$%^&*(', (shifted, digit): Printable => [`Digit${digit}`, 48 + digit, String(digit), shifted]),
  ...Array.from('ABCDEFGHIJKLMNOPQRSTUVWXYZ', (big): Printable => [`Key${big}`, big.charCodeAt(0), big.toLowerCase(), big]),
];

// prettier-ignore
const NUMPAD: [name: string, keyCode: number, key: string][] = [
  ['Multiply', 106, '*'], ['Add', 107, '+'], ['Subtract', 109, '-'], ['Decimal', 110, '.'], ['Divide', 111, '/'],
  ['Enter', 13, 'Enter'], ...Array.from('0123456789', (digit): [string, number, string] => [digit, 96 + Number(digit), digit]),
];

const isModifier = (name: string): name is Modifier => Object.hasOwn(MODIFIER_BITS, name);

const BY_CHARACTER = new Map<string, Key>();
const BY_NAME = new Map<string, Key>();

for (const [code, keyCode, plain, shifted] of PRINTABLE) {
  BY_CHARACTER.set(shifted, { key: shifted, code, keyCode, text: shifted, shifted: true });
  BY_CHARACTER.set(plain, { key: plain, code, keyCode, text: plain });
  BY_NAME.set(code.toLowerCase(), { key: plain, code, keyCode, text: plain });
}
const functionKeys = Array.from({ length: 24 }, (_, index) => [`F${index + 1}`, 112 + index] as const);
for (const [key, keyCode] of [...Object.entries(KEY_CODES), ...functionKeys]) {
  const code = isModifier(key) ? `${key}Left` : key;
  BY_NAME.set(key.toLowerCase(), { key, code, keyCode, text: key === 'Enter' ? '\r' : undefined });
}
for (const [name, keyCode, key] of NUMPAD)
  BY_NAME.set(`numpad${name.toLowerCase()}`, {
    key,
    code: `Numpad${name}`,
    keyCode,
    text: key === 'Enter' ? '\r' : key,
  });
for (const [alias, name] of Object.entries(ALIASES)) {
  const key = BY_CHARACTER.get(name) ?? BY_NAME.get(name.toLowerCase());
  if (key) BY_NAME.set(alias, key);
}

/** A character that the US layout lacks is sent as if from a key of another layout. */
export function keyFor(character: string): Key {
  if (character === '\n' || character === '\r' || character === '\r\n') return namedKey('Enter');
  return BY_CHARACTER.get(character) ?? { key: character, code: '', keyCode: 0, text: character };
}

export function namedKey(name: string): Key {
  if (/^[^\p{Cc}]$|^\n$/u.test(name)) return keyFor(name);
  const key = BY_NAME.get(name === '\t' ? 'tab' : name.toLowerCase().replace(/[\s_-]/g, ''));
  if (key) return key;
  const advice =
    'Use one character or a name such as Enter, Tab, Escape, ArrowDown or Control+A; for text, browser_type.';
  throw new PortholeError('INVALID_ARGUMENT', `${quote(name, 60)} is not a key. ${advice}`);
}

/** `ControlOrMeta` and `mod` are Meta in a browser that `isMac`. */
export function parseModifier(name: string, isMac = false): Modifier {
  if (isMac && /^(controlormeta|mod)$/i.test(name.trim())) return 'Meta';
  const key = BY_NAME.get(name.trim().toLowerCase())?.key ?? '';
  if (isModifier(key)) return key;
  throw new PortholeError('INVALID_ARGUMENT', `${quote(name, 60)} is not a modifier. Use Control, Shift, Alt or Meta.`);
}

/** Reads `Enter`, `ctrl+a`, `Cmd+Shift+P` or `Control++`. */
export function parseChord(written: string, isMac = false): Chord {
  const modifiers = new Set<Modifier>();
  let rest = written.trim() || written;
  for (let match; (match = /^([a-z]+)\s*[+-]\s*(.+)$/is.exec(rest)); rest = match[2] ?? '') {
    if (BY_NAME.has(rest.toLowerCase().replace('-', ''))) break;
    modifiers.add(parseModifier(match[1] ?? '', isMac));
  }
  // The K of "Control+K" names the key, and asks for no Shift.
  const key = namedKey(modifiers.size && /^[A-Z]$/.test(rest) ? rest.toLowerCase() : rest);
  const shifted =
    modifiers.has('Shift') && PRINTABLE.find(([code, , plain]) => code === key.code && plain === key.key)?.[3];
  return { modifiers: [...modifiers], key: shifted ? keyFor(shifted) : key };
}

export const bitsOf = (modifiers: Modifier[]): number =>
  modifiers.reduce((bits, name) => bits | MODIFIER_BITS[name], 0);
