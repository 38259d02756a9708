// Turns the arguments of a console call into the text that DevTools would show.
import type { Protocol } from 'devtools-protocol';
import { optional, type Session } from '../cdp/session.ts';
import serializer from '../page-world/serialize.ts?script';

type Remote = Protocol.Runtime.RemoteObject;

const MAX_OBJECT_CHARS = 2_000;

const SERIALIZE = `function () { ${serializer}; return script.serialize(this, ${MAX_OBJECT_CHARS}, false).json }`;

/** An error's description is its message followed by its stack. */
const withoutStack = (description: string): string => description.split(/\n\s+at /, 1).join();

export function previewOf(value: Remote): string {
  if (value.subtype === 'error') return withoutStack(value.description ?? 'Error');
  if (value.preview && isContainer(value)) return fromPreview(value.preview);
  return value.description ?? ('value' in value ? String(value.value) : value.type);
}

const isContainer = ({ type, subtype }: Pick<Protocol.Runtime.ObjectPreview, 'type' | 'subtype'>) =>
  type === 'object' && (!subtype || ['array', 'typedarray', 'map', 'set', 'proxy'].includes(subtype));

function fromPreview(preview: Protocol.Runtime.ObjectPreview): string {
  const { subtype, properties, entries, overflow, description = '' } = preview;
  if (!isContainer(preview)) return description;
  const isList = subtype === 'array' || subtype === 'typedarray';
  const parts =
    entries?.map(({ key, value }) => (key ? `${fromPreview(key)} => ` : '') + fromPreview(value)) ??
    properties.map(
      ({ name, type, value = '…' }) => (isList ? '' : `${name}: `) + (type === 'string' ? `'${value}'` : value),
    );
  const inside = [...parts, ...(overflow ? ['…'] : [])].join(', ');
  return isList ? `[${inside}]` : `${description === 'Object' ? '' : `${description} `}{${inside}}`;
}

/** A preview has only the first few properties, and nothing of the objects inside. */
export const isAbridged = (value: Remote): boolean =>
  isContainer(value) &&
  (!value.preview ||
    value.preview.overflow ||
    Boolean(value.preview.entries) ||
    value.preview.properties.some(
      ({ type, subtype, value }) => (type === 'object' && subtype !== 'null') || value?.includes('…'),
    ));

export async function contentsOf(session: Session, value: Remote): Promise<string> {
  const { objectId } = value;
  const reading =
    isAbridged(value) &&
    session.send('Runtime.callFunctionOn', { objectId, functionDeclaration: SERIALIZE, silent: true });
  const json: unknown = reading && (await optional(reading))?.result.value;
  return typeof json === 'string'
    ? json.replace(/"([A-Za-z_$][\w$]*)":/g, '$1: ').replaceAll('"', "'")
    : previewOf(value);
}

/** Fills in a format string's `%s`, `%d` and `%o`, and drops its `%c` styles. */
export function formatted(args: Remote[], texts: string[]): string {
  const [first = '', ...rest] = texts;
  if (args[0]?.type !== 'string') return texts.join(' ');
  const filled = first.replace(/%[sdifoOc]/g, (sign) => {
    const value = rest.shift();
    return value === undefined ? sign : sign === '%c' ? '' : value;
  });
  return [filled, ...rest].join(' ');
}
