import { FlattenMap, isIgnored, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import type { NetworkRequest, StackFrame } from '../../../../protocol/observations.ts';
import type { BrowserOwner } from '../driver.ts';
import type { ResponseBodies } from './response-bodies.ts';
import type { RecorderContext } from './recorder-context.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { oneLine } from '../../../../protocol/quote.ts';

const MAX_MAPS = 20;
const MAX_BYTES = 16 * 1024 ** 2;
const FETCH_TIMEOUT_MS = 10_000;

/** A map that takes longer is used by the next call that needs it. */
const MAP_TIMEOUT_MS = 1_500;
const PAGE_TIMEOUT_MS = 500;

export const isLibrary = (url: string): boolean => /\bnode_modules[/_]|\/[@.]vite\/|\/@react-refresh/.test(url);

/** Made-up addresses, as of frames that the page replays from its server, name no file that can be read or mapped. */
const PSEUDO_ADDRESS = /^(?:about|rsc|node):/;

interface Location {
  text: string;
  isLibrary: boolean;
}

/** Parses the text of an error's stack. */
export function positionsIn(stack: string): StackFrame[] {
  const lines = stack.slice(0, 20_000).matchAll(/^ +at (?:(.{1,200}?) \()?(\w+:\/\/\S+?):(\d+):(\d+)\)?$/gm);
  return [...lines].map(([, functionName, url = '', line, column]) => ({
    functionName,
    url,
    lineNumber: Number(line) - 1,
    columnNumber: Number(column) - 1,
  }));
}

/** Maps positions in a tab's scripts and style sheets back to their sources. A map is read only when it is needed. */
export class SourceMaps {
  readonly #maps = new BoundedMap<string, Promise<TraceMap | undefined>>(MAX_MAPS);

  constructor(
    private readonly context: Pick<RecorderContext, 'log' | 'frames'>,
    private readonly bodies: Pick<ResponseBodies, 'wholeOf'>,
    private readonly browser: { fetch: BrowserOwner['fetch']; ended: AbortSignal },
  ) {}

  /** Returns a location such as "save, src/cart.ts:12:5". */
  async describe(position: StackFrame): Promise<string> {
    return (await this.#locate(position)).text;
  }

  /**
   * The first locations of a stack that are in the app's own code. If it has none, a library's are returned only if
   * `orLibrary` is set and the stack is a real one: a logger's or a deserializer's position would mislead.
   */
  async blame(stack: StackFrame[], maxLocations: number, { orLibrary }: { orLibrary: boolean }): Promise<string[]> {
    const frames = stack.filter(({ url }) => !PSEUDO_ADDRESS.test(url));
    const candidates = frames.filter(({ url }) => !isLibrary(url));
    // A bundle shows which of its frames are a library's only once it is mapped.
    const ownOf = async (some: StackFrame[]) =>
      (await Promise.all(some.map((frame) => this.#locate(frame)))).filter((location) => !location.isLibrary);
    const own = await ownOf(candidates.slice(0, maxLocations));
    if (own.length < maxLocations) own.push(...(await ownOf(candidates.slice(maxLocations))));
    if (own.length || !orLibrary || frames.length < stack.length)
      return own.slice(0, maxLocations).map(({ text }) => text);
    return Promise.all(frames.slice(0, maxLocations).map((frame) => this.describe(frame)));
  }

  /** The text of a script, or of the document that holds inline scripts. A document is never fetched again. */
  async textOf(url: string): Promise<{ text: string; isDocument: boolean }> {
    const request = this.#requestFor(url)?.request;
    const isDocument = request?.type !== 'Script';
    const kept = request && (await tryWithin(PAGE_TIMEOUT_MS, this.bodies.wholeOf(request)));
    return { text: kept || (isDocument ? '' : await this.#fetch(url)), isDocument };
  }

  #requestFor(url: string) {
    return this.context.log.since(0, 'request.began').findLast(({ request }) => request.url === url);
  }

  /** The text of the file that a script was compiled from, if its source map has just one. */
  async originalOf(url: string): Promise<string | undefined> {
    const loading = this.#mapOf(url);
    const [only, second] = (loading && (await tryWithin(MAP_TIMEOUT_MS, loading))?.sourcesContent) || [];
    return (second === undefined && only) || undefined;
  }

  #mapOf(url: string): Promise<TraceMap | undefined> | false {
    const { seq = '', request: script } =
      this.context.log.since(0, 'request.began').findLast(({ request }) => request.url === url) ?? {};
    // A page's own address is never fetched again: that could repeat what the request did.
    const mayHaveMap = script ? script.type !== 'Document' : /^https?:.*\.[cm]?[jt]sx?(\?|$)/.test(url);
    return mayHaveMap && this.#cached(`${seq} ${url}`, () => this.#ofScript(url, script));
  }

  async #locate(position: StackFrame): Promise<Location> {
    const place = await this.#place(position, this.#mapOf(position.url));
    return position.functionName ? { ...place, text: `${oneLine(position.functionName, 80)}, ${place.text}` } : place;
  }

  /** As `describe`, for a file whose source map's address is already known. */
  async describeWith(position: StackFrame, mapUrl: string | undefined): Promise<string> {
    return (await this.#place(position, Boolean(mapUrl) && this.#load(mapUrl ?? '', position.url))).text;
  }

  async #place({ url, lineNumber, columnNumber }: StackFrame, loading: Promise<TraceMap | undefined> | false) {
    const map = loading && (await tryWithin(MAP_TIMEOUT_MS, loading));
    const generated = { line: Math.max(lineNumber, 0) + 1, column: Math.max(columnNumber, 0) };
    const original = map ? originalPositionFor(map, generated) : undefined;
    const { source, line, column } =
      original && original.source !== null ? { ...original, source: original.source } : { source: url, ...generated };
    const page = this.context.frames.main.url;
    const origin = URL.canParse(page) ? `${new URL(page).origin}/` : '\0';
    const path = source.startsWith(origin) ? source.slice(origin.length - 1) : source;
    // What a map has no source for is code that a bundler added.
    const isListed = map ? original?.source === null || isIgnored(map, source) : false;
    return { text: `${oneLine(path, 200)}:${line}:${column + 1}`, isLibrary: isListed || isLibrary(source) };
  }

  #cached(key: string, load: () => Promise<TraceMap | undefined>): Promise<TraceMap | undefined> {
    const map = this.#maps.get(key) ?? optional(load());
    this.#maps.set(key, map);
    return map;
  }

  async #ofScript(url: string, script: NetworkRequest | undefined): Promise<TraceMap | undefined> {
    const header = Object.entries(script?.responseHeaders ?? {}).find(([name]) => /^(x-)?sourcemap$/i.test(name));
    if (header) return this.#load(header[1], url);
    const kept = script && (await tryWithin(PAGE_TIMEOUT_MS, this.bodies.wholeOf(script)));
    const source = kept || (await this.#fetch(url));
    const mapUrl = /^sourceMappingURL=(\S+)/.exec(source.slice(source.lastIndexOf('sourceMappingURL=')))?.[1];
    return mapUrl ? this.#load(mapUrl, url) : undefined;
  }

  async #load(mapUrl: string, fileUrl: string): Promise<TraceMap> {
    const [, encoding, inline] = /^data:[^,]*?(;base64)?,(.*)$/s.exec(mapUrl) ?? [];
    if (inline !== undefined)
      return new FlattenMap(encoding ? Buffer.from(inline, 'base64').toString() : decodeURIComponent(inline), fileUrl);
    const address = new URL(mapUrl, fileUrl).href;
    return new FlattenMap(await this.#fetch(address), address);
  }

  async #fetch(url: string): Promise<string> {
    const { browser } = this;
    const signal = AbortSignal.any([browser.ended, AbortSignal.timeout(FETCH_TIMEOUT_MS)]);
    return new TextDecoder().decode(
      await browser.fetch(url, { page: this.context.frames.main.url, maxBytes: MAX_BYTES, signal }),
    );
  }
}
