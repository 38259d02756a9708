// The file that is being written: its lines, and the names, secrets and helpers that they use.
import { MASKED } from '../../../protocol/redaction/spans.ts';
import type { Entered } from '../../../protocol/replay.ts';
import { HELPERS, type HelperName } from './helpers.ts';
import { callWithOptions, Code, identifier, indent, literal, type Value } from './syntax.ts';

/** A variable must not be a keyword, or hide something that the file uses. */
const TAKEN = `test expect page context browser process route each ${Object.keys(HELPERS).join(' ')}
  arguments await break case catch class const continue debugger default delete do else enum eval export extends false finally
  for function if implements import in instanceof interface let new null package private protected public return static super
  switch this throw true try typeof undefined var void while with yield`;

/** Thrown for a step that no code can do again. The message completes "Not exported: ". */
export class Unexportable extends Error {}

export class Script {
  /** The options of `test.use`. */
  readonly options: Record<string, Value> = {};
  readonly fixtures = new Set<'page' | 'context' | 'browser'>();
  /** What the test itself enters or names, and so is the same on every run. */
  readonly known: string[] = [];
  /** The origin that `BASE_URL` replaces. */
  origin: string | undefined;
  /** A function stands for a line that later steps may still change. */
  readonly #lines: (string | (() => string))[] = [];
  readonly #asserted = new Set<string>();
  readonly #names = new Set(TAKEN.split(/\s+/));
  readonly #secrets = new Map<string, string>();
  readonly #helpers = new Set<HelperName>();

  get envNames(): string[] {
    return [...this.#secrets.values()];
  }

  /** A paragraph is some actions, and then the assertions about them. */
  add(...lines: (string | (() => string))[]): void {
    if (!lines.length) return;
    if (this.#asserted.size) this.endParagraph();
    this.#asserted.clear();
    this.#lines.push(...lines);
  }

  /** A wait often repeats what its action has asserted. */
  assert(...lines: string[]): void {
    this.#lines.push(...lines.filter((line) => !this.#asserted.has(line)));
    for (const line of lines) this.#asserted.add(line);
  }

  endParagraph(): void {
    if (this.#lines.at(-1)) this.#lines.push('');
  }

  /** A new variable's name, from any words. */
  variable(words: string): string {
    return this.#unique(identifier(words) || 'it', '');
  }

  helper(name: HelperName): string {
    this.#helpers.add(name);
    if (name === 'responseTo' || name === 'requestTo') this.#helpers.add('isRequest');
    return name;
  }

  /** What the redactor has masked is a secret too, named after `role`. */
  entered(value: Entered, role = 'secret'): string | Code {
    if ('secret' in value) return this.#secret(value.secret, value.id ?? value.secret);
    this.known.push(value.text);
    if (!value.text.includes(MASKED)) return value.text;
    const parts = value.text.split(MASKED).flatMap((part, index, all) => {
      const name = /(\w+)=$/.exec(part)?.[1] ?? role;
      return [...(part ? [literal(part)] : []), ...(index < all.length - 1 ? [this.#secret(name, name).source] : [])];
    });
    return new Code(parts.join(' + '));
  }

  /** An address without its origin, if that is the base URL's. The first web address sets the base URL. */
  relative(url: string): string {
    const [origin] = /^https?:\/\/[^/?#@]+(?=\/(?!\/)|$)/.exec(url) ?? [];
    this.origin ??= origin;
    return origin && origin === this.origin ? url.slice(origin.length) || '/' : url;
  }

  render(title: string): string {
    const helpers = Object.entries(HELPERS).filter(([name]) => [...this.#helpers].some((used) => used === name));
    const types = [...new Set(helpers.flatMap(([, helper]) => helper.types))].sort().map((type) => `type ${type}`);
    const baseURL = this.origin && new Code(`process.env.BASE_URL ?? ${literal(this.origin)}`);
    const options = { baseURL, ...this.options };
    const use = literal(options) === '{}' ? [] : [`${callWithOptions('test.use', options)};`];
    const fixtures = (['page', 'context', 'browser'] as const).filter((name) => this.fixtures.has(name));
    const guards = this.envNames.map((name) => `expect(${name}, 'Set ${name} in the environment').not.toBe('');`);
    const body = [
      ...guards,
      ...(guards.length ? [''] : []),
      ...this.#lines.map((line) => (typeof line === 'string' ? line : line())),
    ];
    if (body.at(-1) === '') body.pop();
    const paragraphs = [
      [`import { ${['expect', 'test', ...types].join(', ')} } from '@playwright/test';`],
      this.envNames.map((name) => `const ${name} = process.env.${name} ?? '';`),
      use,
      [
        `test(${literal(title)}, async (${fixtures.length ? `{ ${fixtures.join(', ')} }` : ''}) => {`,
        ...indent(body),
        '});',
      ],
      ...helpers.map(([, { source }]) => [source]),
    ];
    return `${paragraphs.flatMap((lines) => (lines.length ? lines.join('\n') : [])).join('\n\n')}\n`;
  }

  #secret(words: string, id: string): Code {
    const base =
      words
        .toUpperCase()
        .match(/[A-Z]+/g)
        ?.join('_') ?? 'SECRET';
    // The file must neither hide a global, nor read what a shell sets.
    const isTaken = /^(URL|JSON|CSS|BASE_URL|PATH|HOME|USER|PWD)$/.test(base);
    const name = this.#secrets.get(id) ?? this.#unique(isTaken ? `SECRET_${base}` : base, '_');
    this.#secrets.set(id, name);
    return new Code(name);
  }

  #unique(base: string, separator: string): string {
    let name = base;
    for (let number = 2; this.#names.has(name); number += 1) name = `${base}${separator}${number}`;
    this.#names.add(name);
    return name;
  }
}
