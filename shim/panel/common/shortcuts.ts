import { isMac } from './format.ts';

export type Shortcut =
  | 'newTab'
  | 'closeTab'
  | 'reopenTab'
  | 'moveTabLeft'
  | 'moveTabRight'
  | 'nextTab'
  | 'previousTab'
  | 'back'
  | 'forward'
  | 'reload'
  | 'reloadAfresh'
  | 'stop'
  | 'find'
  | 'zoomIn'
  | 'zoomOut'
  | 'zoomReset'
  | 'address'
  | 'print'
  | 'devTools';

const [MAIN, SPARE] = isMac ? ['Meta', 'Control'] : ['Control', 'Alt'];

/** An ordinary browser tab reserves Ctrl+T and Ctrl+W, so those shortcuts also work with another modifier. */
const SHORTCUTS: Record<string, Shortcut> = {
  [`${MAIN}+t`]: 'newTab',
  [`${SPARE}+t`]: 'newTab',
  [`${MAIN}+w`]: 'closeTab',
  [`${SPARE}+w`]: 'closeTab',
  [`${MAIN}+Shift+t`]: 'reopenTab',
  [`${SPARE}+Shift+t`]: 'reopenTab',
  'Control+Shift+PageUp': 'moveTabLeft',
  'Control+Shift+PageDown': 'moveTabRight',
  [`${SPARE}+Shift+PageUp`]: 'moveTabLeft',
  [`${SPARE}+Shift+PageDown`]: 'moveTabRight',
  [`${SPARE}+PageDown`]: 'nextTab',
  [`${SPARE}+PageUp`]: 'previousTab',
  'Control+Tab': 'nextTab',
  'Control+Shift+Tab': 'previousTab',
  [`${MAIN}+[`]: 'back',
  [`${MAIN}+]`]: 'forward',
  // On macOS these move the caret by a word.
  ...(isMac ? {} : { 'Alt+ArrowLeft': 'back', 'Alt+ArrowRight': 'forward' }),
  [`${MAIN}+r`]: 'reload',
  [`${MAIN}+Shift+r`]: 'reloadAfresh',
  [`${MAIN}+l`]: 'address',
  [`${MAIN}+p`]: 'print',
  [`${MAIN}+f`]: 'find',
  [`${MAIN}+=`]: 'zoomIn',
  [`${MAIN}++`]: 'zoomIn',
  [`${MAIN}+-`]: 'zoomOut',
  [`${MAIN}+0`]: 'zoomReset',
  // Some layouts need Shift for these characters.
  [`${MAIN}+Shift+=`]: 'zoomIn',
  [`${MAIN}+Shift++`]: 'zoomIn',
  [`${MAIN}+Shift+0`]: 'zoomReset',
  F5: 'reload',
  F6: 'address',
  F12: 'devTools',
};

/**
 * The keys that a full-screen panel captures with the Keyboard Lock API. Escape is left out, so that it still exits.
 */
export const LOCKED_KEYS = ['KeyT', 'KeyW'];

const POSITIONS: Record<string, string> = { BracketLeft: '[', BracketRight: ']', Digit0: '0' };

/**
 * Names a key combination, as in `Control+Shift+r`. On a layout without Latin letters, the key's physical position is
 * used.
 */
export function chordOf(event: KeyboardEvent): string {
  const { key, code } = event;
  // AltGr is reported as Control and Alt, but it types.
  if (!isMac && event.getModifierState('AltGraph')) return key;
  const isLatin = /^[ -~]+$/.test(key);
  const name = isLatin ? key : (POSITIONS[code] ?? /^Key(.)$/.exec(code)?.[1] ?? key);
  const held = ['Control', 'Alt', 'Meta', 'Shift'].filter((modifier) => event.getModifierState(modifier));
  return [...held, name.length === 1 ? name.toLowerCase() : name].join('+');
}

export const shortcutOf = (event: KeyboardEvent): Shortcut | undefined => SHORTCUTS[chordOf(event)];

export const isToggle = (event: KeyboardEvent): boolean => chordOf(event) === `Control+${isMac ? 'Meta' : 'Alt'}+b`;

/** The shortcuts' labels, for tooltips. */
export const KEYS = isMac
  ? {
      toggle: '⌃⌘B',
      newTab: '⌃T',
      closeTab: '⌃W',
      reopenTab: '⌃⇧T',
      find: '⌘F',
      zoomIn: '⌘+',
      zoomOut: '⌘-',
      zoomReset: '⌘0',
      back: '⌘[',
      forward: '⌘]',
      reload: '⌘R',
      print: '⌘P',
      paste: '⌘V',
    }
  : {
      toggle: 'Ctrl+Alt+B',
      newTab: 'Alt+T',
      closeTab: 'Alt+W',
      reopenTab: 'Alt+Shift+T',
      find: 'Ctrl+F',
      zoomIn: 'Ctrl++',
      zoomOut: 'Ctrl+-',
      zoomReset: 'Ctrl+0',
      back: 'Ctrl+[',
      forward: 'Ctrl+]',
      reload: 'Ctrl+R',
      print: 'Ctrl+P',
      paste: 'Ctrl+V',
    };
