/** HTML that is safe to insert as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

type Value = Markup | string | number | false | undefined | Value[];

function sourceOf(value: Value): string {
  if (value === false || value === undefined) return '';
  if (Array.isArray(value)) return value.map(sourceOf).join('');
  if (value instanceof Markup) return value.source;
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template that escapes each value, for text and for quoted attributes. */
export const markup = (strings: TemplateStringsArray, ...values: Value[]): Markup =>
  new Markup(strings.map((string, index) => string + sourceOf(values[index])).join(''));
