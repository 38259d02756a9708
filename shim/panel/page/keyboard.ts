// Keys reach the page through a hidden text area, because only a real field supports IME, dictation and paste.
import type { EditingCommand, InputOf, PageInput } from '../../../protocol/viewer.ts';
import { MAX_WORDS_CHARS } from '../../../protocol/viewer-limits.ts';
import { chordOf } from '../common/shortcuts.ts';
import { errorMessageOf, isMac } from '../common/format.ts';
import { pastedIn } from './clipboard.ts';

/** The key code that a browser reports while an IME is composing. */
const TAKEN_BY_INPUT_METHOD = 229;

const MAIN = isMac ? 'Meta' : 'Control';
const PASTES = [`${MAIN}+v`, `${MAIN}+Shift+v`, 'Shift+Insert'];

const MAC_MOVES = [
  ['Alt', 'ArrowLeft', 'moveWordLeft'],
  ['Alt', 'ArrowRight', 'moveWordRight'],
  ['Meta', 'ArrowLeft', 'moveToBeginningOfLine'],
  ['Meta', 'ArrowRight', 'moveToEndOfLine'],
  ['Meta', 'ArrowUp', 'moveToBeginningOfDocument'],
  ['Meta', 'ArrowDown', 'moveToEndOfDocument'],
] as const;

const COMMANDS = new Map<string, EditingCommand>([
  [`${MAIN}+a`, 'selectAll'],
  [`${MAIN}+c`, 'copy'],
  [`${MAIN}+x`, 'cut'],
  [`${MAIN}+z`, 'undo'],
  [`${MAIN}+Shift+z`, 'redo'],
  ['Control+Insert', 'copy'],
]);
if (isMac) {
  COMMANDS.set('Alt+Backspace', 'deleteWordBackward').set('Meta+Backspace', 'deleteToBeginningOfLine');
  for (const [modifier, key, move] of MAC_MOVES)
    COMMANDS.set(`${modifier}+${key}`, move).set(`${modifier}+Shift+${key}`, `${move}AndModifySelection`);
}

export const modifiersOf = ({ altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent | MouseEvent): number =>
  Number(altKey) + 2 * Number(ctrlKey) + 4 * Number(metaKey) + 8 * Number(shiftKey);

export class Keyboard {
  /** Keys that are down in the page. Each must get its key-up, even if the focus leaves first. */
  readonly #held = new Map<string, InputOf<'key'>>();

  constructor(
    private readonly field: HTMLTextAreaElement,
    private readonly send: (input: PageInput) => void,
    private readonly complain: (problem: string) => void,
  ) {
    field.addEventListener('keydown', (event) => this.#press(event));
    field.addEventListener('keyup', (event) => this.#release(event.code, modifiersOf(event)));
    field.addEventListener('blur', () => this.#held.forEach((_, code) => this.#release(code, 0)));
    field.addEventListener('compositionupdate', ({ data }) => send({ type: 'compose', text: data }));
    field.addEventListener('compositionend', ({ data }) => {
      field.value = '';
      send({ type: data ? 'text' : 'compose', text: data });
    });
    field.addEventListener('input', (event) => event.isComposing || this.#flush());
    field.addEventListener('paste', (event) => this.#paste(event));
  }

  #press(event: KeyboardEvent): void {
    const { key, code, location, repeat } = event;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Pages still read it, and nothing else gives it.
    const { keyCode } = event;
    const chord = chordOf(event);
    if (event.isComposing || keyCode === TAKEN_BY_INPUT_METHOD || key === 'Dead' || PASTES.includes(chord)) return;
    // The host app's own shortcuts must not act on what was typed into a page.
    event.stopPropagation();
    event.preventDefault();
    const isAltGr = !isMac && event.getModifierState('AltGraph');
    const types = isAltGr || !(event.ctrlKey || event.metaKey || (event.altKey && !isMac));
    const text = key === 'Enter' ? '\r' : types && /^.$/u.test(key) ? key : undefined;
    const modifiers = modifiersOf(event) & (isAltGr ? ~3 : ~0);
    const facts = { key: key.slice(0, 40), code, keyCode: keyCode & 255, location, modifiers };
    const input = { type: 'key', action: 'up', ...facts, repeat: false } as const;
    this.#held.set(code, input);
    this.send({ ...input, action: 'down', repeat, text, command: COMMANDS.get(chord) });
    // macOS reports no release for a key that was pressed with Command.
    if (isMac && event.metaKey && key !== 'Meta') this.#release(code, modifiers);
  }

  #release(code: string, modifiers: number): void {
    const input = this.#held.get(code);
    this.#held.delete(code);
    if (input) this.send({ ...input, modifiers });
  }

  #flush(): void {
    const { value } = this.field;
    this.field.value = '';
    if (value) this.send({ type: 'text', text: value.slice(0, MAX_WORDS_CHARS) });
  }

  #paste(event: ClipboardEvent): void {
    event.preventDefault();
    pastedIn(event.clipboardData).then(
      (pasted) => this.send({ type: 'paste', ...pasted }),
      (error: unknown) => this.complain(errorMessageOf(error)),
    );
  }
}
