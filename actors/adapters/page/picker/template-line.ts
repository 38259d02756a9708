// Vue records a component's file, but not where in it an element is written. The element is looked up in its template.

interface ElementFacts {
  tag: string;
  attributes: Partial<Record<string, string>>;
  text: string;
}

const MAX_SOURCE_CHARS = 200_000;

const COMMENT_OR_CODE = /<!--[^]*?-->|<(script|style)\b[^]*?<\/\1>/g;
const OPENING_TAG = /<([\w-]+)((?:"[^"]*"|'[^']*'|[^"'<>])*)>([^<]*)/g;
const ATTRIBUTE = /([^\s="'/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'))?/g;

/** Returns the line of the one tag that best fits the element, or undefined if there is no such one. */
export function lineInTemplate(source: string, element: ElementFacts): number | undefined {
  if (source.length > MAX_SOURCE_CHARS) return undefined;
  const template = source.replace(COMMENT_OR_CODE, (part) => part.replace(/[^\n]/g, ' '));
  const [best, second] = [...template.matchAll(OPENING_TAG)]
    .filter(([, tag]) => tag === element.tag)
    .map(({ index, 2: attributes = '', 3: text = '' }) => ({ index, score: scoreOf(attributes, text, element) }))
    .filter(({ score }) => score >= 0)
    .sort((one, other) => other.score - one.score);
  return best && best.score !== second?.score ? template.slice(0, best.index).split('\n').length : undefined;
}

/** Counts what the tag has written out that the element has too. Negative if the element lacks any of that. */
function scoreOf(attributes: string, text: string, element: ElementFacts): number {
  const written = [...attributes.matchAll(ATTRIBUTE)].flatMap(([, name = '', double, single]) => {
    const value = double ?? single;
    return value === undefined || /^([:@#]|v-|(ref|key|style)$)/.test(name) || value.includes('&')
      ? []
      : { name, value };
  });
  const classes = element.attributes.class?.split(/\s+/) ?? [];
  const words = text.split(/\{\{[^]*?}}|&#?\w+;/).flatMap((part) => part.replace(/\s+/g, ' ').trim() || []);
  const checks = [
    ...written.flatMap(({ name, value }) =>
      name === 'class'
        ? (value.match(/\S+/g) ?? []).map((each) => classes.includes(each))
        : element.attributes[name] === value,
    ),
    ...words.map((part) => element.text.includes(part)),
  ];
  return checks.every(Boolean) ? checks.length : -1;
}
