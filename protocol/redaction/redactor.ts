import { quote } from '../quote.ts';
import { text as textBlock, type Block } from '../result.ts';
import { maskAddresses } from './addresses.ts';
import { valueMasker } from './values.ts';

/**
 * Whose text a tool returns. `content`: the first block is a page's own, whose links must stay usable, and any later
 * blocks are reports. `report`: Porthole's account of something, in which addresses lose their credentials.
 */
export type OutputKind = 'content' | 'report';

const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Masks secrets in text that leaves the host: `secrets` by their value, and credentials in addresses by their name. */
export class Redactor {
  static readonly withoutSecrets = new Redactor([]);

  readonly #maskValues: (text: string) => string;

  constructor(secrets: string[]) {
    this.#maskValues = valueMasker(secrets);
  }

  /** A page's own text, which is masked by value only. */
  content(text: string): string {
    return keepingJson(text, this.#maskValues);
  }

  /** `pageLines` are the lines of the report that quote a page's content. */
  report(text: string, pageLines: string[] = []): string {
    const quoted = new Set(pageLines);
    // By value first: a secret may hold a character that ends a parameter, and masking by name would leave the rest.
    return text
      .split('\n')
      .map((line) =>
        quoted.has(line) ? this.#maskValues(line) : keepingJson(line, (part) => maskAddresses(this.#maskValues(part))),
      )
      .join('\n');
  }

  reply(blocks: Block[], kind: OutputKind, pageLines?: string[]): Block[] {
    return blocks.map((block, index) => {
      if (block.type !== 'text') return block;
      const isContent = kind === 'content' && index === 0;
      return textBlock(isContent ? this.content(block.text) : this.report(block.text, pageLines));
    });
  }
}

/** Applies `mask` to a text. If that is JSON, it is applied to each string and number, so that the JSON stays valid. */
function keepingJson(text: string, mask: (text: string) => string): string {
  const masked = mask(text);
  if (masked === text || !isJson(text)) return masked;
  return text.replace(JSON_STRING_OR_NUMBER, (token) => {
    const value = token.startsWith('"') ? String(JSON.parse(token)) : token;
    const maskedValue = mask(value);
    return maskedValue === value ? token : quote(maskedValue);
  });
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
