// Finds out whether a script is an expression or statements. Scripts are only compiled on the host, never run.
import { Script } from 'node:vm';

/** How many places are tried as the start of the last statement. */
const MAX_SPLITS = 30;

function compiles(source: string): boolean {
  try {
    return new Script(source) instanceof Script;
  } catch {
    return false;
  }
}

/** Both kinds of bracket are tried, since `1) + (2` fits one of them. */
const isExpression = (code: string) => compiles(`async () => (${code}\n)`) && compiles(`async () => [${code}\n]`);

const isBody = (code: string) => compiles(`async () => { ${code}\n}`);

/** The script as one expression for use in an async function, if its last statement is an expression. */
export function asExpression(script: string): string | undefined {
  const code = script.replace(/[\s;]+$/, '');
  if (isExpression(code)) return `(${code}\n)`;
  if (!isBody(code)) return undefined;
  // After a line break, a bracket or an operator goes on with the statement before it.
  const splits = [...code.matchAll(/;|\n(?=\s*[\w$'"])/g)].slice(-MAX_SPLITS).reverse();
  for (const { index } of splits) {
    const [start, last] = [code.slice(0, index + 1), code.slice(index + 1)];
    const isDeclaration = /^\s*(\{|class\b|(async\s+)?function\b)/.test(last);
    // Only inside a comment does a stray character compile.
    if (!isDeclaration && isExpression(last) && isBody(start) && !isBody(`${start}@`))
      return `await (async () => { ${start}\n;return (${last}\n) })()`;
  }
  return undefined;
}
