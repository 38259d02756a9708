import { isDeepStrictEqual } from 'node:util';
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { lineEndingOf } from '../../../protocol/config/text-file.ts';
import { splice, type Format } from '../../../protocol/config/file-format.ts';

type Path = readonly (string | number)[];

/** A place that holds pairs: the top of the file, a `[table]` or an inline table. */
interface Holder {
  path: Path;
  node: AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;
  pairs: { path: Path; node: AST.TOMLKeyValue }[];
}

/** Supports only bare keys, and values that JSON spells the same way: strings, numbers and lists of them. */
export const toml: Format = {
  parse: (text) => getStaticTOMLValue(read(text)),

  set(text, path, value) {
    const eol = lineEndingOf(text);
    const literal = Array.isArray(value)
      ? `[${value.map((item) => JSON.stringify(item)).join(', ')}]`
      : JSON.stringify(value);
    const holders = holdersIn(read(text).body[0], []);
    const existing = holders.flatMap(({ pairs }) => pairs).find((pair) => isDeepStrictEqual(pair.path, path));
    if (existing) return splice(text, ...existing.node.value.range, literal);

    const table = path.slice(0, -1);
    const holder = holders.findLast((candidate) => mustHold(candidate, table));
    const pair = `${path.slice((holder?.path ?? table).length).join('.')} = ${literal}`;
    if (!holder) return `${text.trim() && text.trimEnd() + eol + eol}[${table.join('.')}]${eol}${pair}${eol}`;

    const last = holder.pairs.at(-1)?.node.range[1];
    if (holder.node.type === 'TOMLInlineTable') {
      const at = last ?? holder.node.range[0] + 1;
      return splice(text, at, at, last ? `, ${pair}` : ` ${pair} `);
    }
    const from = last ?? holder.node.range[1];
    const lineEnd = from + text.slice(from).search(/\r?\n|$/);
    return splice(text, lineEnd, lineEnd, eol + pair);
  },

  remove(text, path) {
    // A table can be spread over several headers and dotted keys. Each cut moves the rest, so the text is read again.
    for (const { path: at, node, pairs } of holdersIn(read(text).body[0], [])) {
      const found = startsWith(at, path) ? node : pairs.find((pair) => startsWith(pair.path, path))?.node;
      if (found) return toml.remove(cut(text, found), path);
    }
    return text;
  },
};

/** Cuts a table or a pair with its lines, or from an inline table with its comma. */
function cut(text: string, { range: [start, end], parent, type }: Holder['node'] | AST.TOMLKeyValue): string {
  const [head, tail] = [text.slice(0, start), text.slice(end)];
  if (parent.type === 'TOMLInlineTable') {
    const comma = /^\s*,[ \t]*/;
    return comma.test(tail) ? head + tail.replace(comma, '') : head.replace(/,[ \t]*$/, '') + tail;
  }
  const rest = tail.replace(/^.*(\r?\n)?/, '');
  const kept = head.replace(/[ \t]*$/, '');
  // The empty line above a table goes too, unless it now parts two others.
  return (type === 'TOMLTable' && /^(\r?\n|$)/.test(rest) ? kept.replace(/(?<=\n)\r?\n$/, '') : kept) + rest;
}

function read(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new Error(`${error.message} (${error.lineNumber}:${error.column + 1})`, { cause: error });
  }
}

/** Each holder comes before those inside it. */
function holdersIn(node: Holder['node'], path: Path): Holder[] {
  const holder: Holder = { path, node, pairs: [] };
  const inner = node.body.flatMap((child) => {
    if (child.type === 'TOMLTable') return holdersIn(child, child.resolvedKey);
    const pairPath = [...path, ...getStaticTOMLValue(child.key)];
    holder.pairs.push({ path: pairPath, node: child });
    return child.value.type === 'TOMLInlineTable' ? holdersIn(child.value, pairPath) : [];
  });
  return [holder, ...inner];
}

/** TOML lets a table be defined only once, be it by a header, inline or by dotted keys: its keys must all go there. */
function mustHold({ path, node, pairs }: Holder, table: Path): boolean {
  if (!startsWith(table, path)) return false;
  const isClosed = node.type === 'TOMLInlineTable';
  return isClosed || path.length === table.length || pairs.some((pair) => startsWith(pair.path, table));
}

const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, index) => key === path[index]);
