// Effects that a snapshot does not show, such as a class or a selection. Reported only if no snapshot line changed.
import { quote, squash } from '../../../../protocol/quote.ts';
import { editContextText } from './editor-input.ts';
import { secretFields } from './secret-fields.ts';
import { attributeOf, focusedElement, lineageOf, tagOf } from './tree.ts';

/** A click often lands on an icon or a label, while the class changes on the tab or row around it. */
const MAX_ANCESTORS = 4;
const MAX_CHARS = 200;

const classesOf = (element: Element) => attributeOf(element, 'class')?.match(/\S+/g) ?? [];

function selectedText(): string {
  const focused = focusedElement();
  return focused && secretFields.isSecret(focused)
    ? ''
    : squash(
        getSelection()
          ?.toString()
          .slice(0, 2 * MAX_CHARS) ?? '',
      );
}

export class Traces {
  #selected: string | undefined;
  #classes = new Map<Element, string[]>();
  #editor: { element: Element; text: string | undefined } | undefined;

  noteInput(event: Event): void {
    if (event.type !== 'pointerdown' && event.type !== 'keydown') return;
    this.#selected ??= selectedText();
    const [target] = event.composedPath();
    if (event.type === 'keydown' && target instanceof Element)
      this.#editor ??= { element: target, text: editContextText(target) };
    if (event.type === 'keydown' || this.#classes.size || !(target instanceof Element)) return;
    const lineage = lineageOf(target).slice(0, MAX_ANCESTORS);
    this.#classes = new Map(lineage.map((element) => [element, classesOf(element)]));
  }

  /** Keys changed the text of an editor, which it may draw on a canvas. */
  get hasEdited(): boolean {
    return this.#editor !== undefined && editContextText(this.#editor.element) !== this.#editor.text;
  }

  sentences(): string[] {
    const selected = this.#selected === undefined ? '' : selectedText();
    const [target] = this.#classes.keys();
    return [
      ...[...this.#classes].flatMap(([element, before]) => classChanges(element, before)),
      ...(selected && selected !== this.#selected ? [`The selected text is ${quote(selected, MAX_CHARS)}.`] : []),
      ...(target instanceof HTMLCanvasElement ? ['What a canvas draws shows only in browser_screenshot.'] : []),
    ];
  }
}

function classChanges(element: Element, before: string[]): string[] {
  const now = classesOf(element);
  const sentence = (verb: string, these: string[], others: string[]) => {
    const names = these.filter((name) => !others.includes(name)).join(' ');
    return names ? [`The ${tagOf(element).replace(/[^\w-]/g, '')} ${verb} the class ${quote(names, MAX_CHARS)}.`] : [];
  };
  return [...sentence('gained', now, before), ...sentence('lost', before, now)];
}
