import {
  evaluate,
  parse,
  type MemberNode,
  type Node,
  type ObjectNode,
  type Token,
  type ValueNode,
} from '@humanwhocodes/momoa';
import { stripComments } from 'jsonc-parser';
import { lineEndingOf } from './text-file.ts';
import { splice, type Format, type Value } from './file-format.ts';

const startOf = ({ loc }: Node | Token) => loc.start.offset;
const endOf = ({ loc }: Node | Token) => loc.end.offset;

/** jsonc-parser can edit too, but it reads no JSON5, reformats the neighbours of an edit and moves their comments. */
class JsonFormat implements Format {
  constructor(private readonly mode: 'jsonc' | 'json5') {}

  parse(text: string): unknown {
    return evaluate(this.read(withObject(text)).root);
  }

  set(original: string, path: readonly string[], value: Value): string {
    const text = withObject(original);
    const { root, commas } = this.read(text);
    let node: ValueNode = root;
    for (const [depth, key] of path.entries()) {
      if (node.type !== 'Object') throw new Error(`${path.slice(0, depth).join('.')} is not an object`);
      const member = memberOf(node, key);
      if (!member) return append(text, node, commas, key, nest(path.slice(depth + 1), value));
      node = member.value;
    }
    return splice(text, startOf(node), endOf(node), render(value, text, indentAt(text, startOf(node))));
  }

  remove(text: string, path: readonly string[]): string {
    const { root, commas } = this.read(withObject(text));
    let member: MemberNode | undefined;
    let object: ValueNode = root;
    for (const key of path) {
      object = member?.value ?? root;
      member = object.type === 'Object' ? memberOf(object, key) : undefined;
      if (!member) return text;
    }
    return member ? cut(text, object, member, commas) : text;
  }

  private read(text: string): { root: ObjectNode; commas: number[] } {
    const { body, tokens = [] } = parse(text, { mode: this.mode, allowTrailingCommas: true, tokens: true });
    if (body.type !== 'Object') throw new Error('it does not hold an object');
    return { root: body, commas: tokens.filter(({ type }) => type === 'Comma').map(startOf) };
  }
}

export const jsonc = new JsonFormat('jsonc');
export const json5 = new JsonFormat('json5');

/** A file that is empty, or all comments, stands for an empty object. */
function withObject(text: string): string {
  if (stripComments(text).trim()) return text;
  const eol = lineEndingOf(text);
  return `${text.trim() && text.trimEnd() + eol}{}${eol}`;
}

/** With duplicate keys, parsers take the last. */
const memberOf = ({ members }: ObjectNode, key: string): MemberNode | undefined =>
  members.findLast(({ name }) => (name.type === 'String' ? name.value : name.name) === key);

const nest = (path: readonly string[], value: Value): Value =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value);

const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';
const indentStep = (text: string) => /^[ \t]+(?=["'\w])/m.exec(text)?.[0] ?? '  ';

const render = (value: Value, text: string, indent: string): string =>
  JSON.stringify(value, null, indentStep(text)).replaceAll('\n', lineEndingOf(text) + indent);

const commaAfter = (member: MemberNode, object: Node, commas: number[]): number | undefined =>
  commas.find((offset) => offset >= endOf(member) && offset < endOf(object));

function append(text: string, object: ObjectNode, commas: number[], key: string, value: Value): string {
  const eol = lineEndingOf(text);
  const outer = indentAt(text, startOf(object));
  const indent = outer + indentStep(text);
  const last = object.members.at(-1);
  const trailingComma = last && commaAfter(last, object, commas) !== undefined ? ',' : '';

  // The new member goes after any comments, so that each stays with the line that it is about.
  const brace = endOf(object) - 1;
  const contentEnd = text.slice(0, brace).trimEnd().length;
  const gap = text.slice(contentEnd, brace);
  const member = `${eol}${indent}${JSON.stringify(key)}: ${render(value, text, indent)}${trailingComma}`;
  const appended = splice(text, contentEnd, brace, member + (gap.includes('\n') ? gap : eol + outer));
  return last && !trailingComma ? splice(appended, endOf(last), endOf(last), ',') : appended;
}

function cut(text: string, object: Node, member: MemberNode, commas: number[]): string {
  const after = commaAfter(member, object, commas);
  const before = commas.findLast((offset) => offset > startOf(object) && offset < startOf(member));
  const tail = (after === undefined ? text : splice(text, after, after + 1, '')).slice(endOf(member));
  const head = text.slice(0, startOf(member));
  const isAloneOnLine = /^[ \t]*\r?\n/.test(tail);
  const rest = (isAloneOnLine ? head.replace(/\r?\n[ \t]*$/, '') : head) + tail;
  return after === undefined && before !== undefined ? splice(rest, before, before + 1, '') : rest;
}
