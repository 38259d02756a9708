const MAX_INDENTS = 16;

/** Strings, empty lists and objects, punctuation, and the space between them. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/**
 * Pretty-prints JSON, or returns undefined for other text. It works on tokens, as `JSON.stringify` would round large
 * ids.
 */
export function indented(source: string): string | undefined {
  let depth = 0;
  const line = (change: number) => `\n${'  '.repeat(Math.min((depth += change), MAX_INDENTS))}`;
  try {
    JSON.parse(source);
    return source.replace(TOKEN, (token) => {
      if (token === '{' || token === '[') return token + line(1);
      if (token === '}' || token === ']') return line(-1) + token;
      if (token === ',') return token + line(0);
      if (token === ':') return ': ';
      return token.startsWith('"') ? token : token.replace(/\s/g, '');
    });
  } catch {
    return undefined;
  }
}
