const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const DECLARATION = /\b(?:const|let|var)\s+(?:[\w$]+|\[[^\]]*\]|\{[^}]*\})\s*=/g;
const WRITE = /(?<![=!<>])=(?![=>])|\+\+|--|\bdelete\b|[\])]\s*\(/;
const CALL = /[\w$]+(?=\s*(?:\?\.)?\()/g;

const READER =
  /^((get|query|has|is|to|find|index)[A-Z]\w*|[A-Z]\w*|if|for|of|while|return|function|async|map|flatMap|filter|find|some|every|from|keys|values|entries|slice|at|join|split|trim|includes|(starts|ends)With|match(es|Media)?|test|closest|contains|parse\w*|stringify|round|min|max)$/;

/** False only for a script that plainly just reads, which an exported test then need not mention. This guards nothing. */
export function mayChangePage(script: string): boolean {
  const code = script.replace(STRING, '""').replace(DECLARATION, '');
  return WRITE.test(code) || (code.match(CALL) ?? []).some((name) => !READER.test(name));
}
