import { FlattenMap, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import type { NetworkRequest, StackFrame } from '../../../../protocol/observations.ts';
import type { BrowserOwner } from '../driver.ts';
import type { NetworkRecorder } from './network-recorder.ts';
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

export const isLibrary = (url: string): boolean => /\/node_modules\/|\/@vite\/|\/@react-refresh/.test(url);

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
    private readonly network: Pick<NetworkRecorder, 'wholeBodyOf'>,
    private readonly browser: { fetch: BrowserOwner['fetch']; ended: AbortSignal },
  ) {}

  /** Returns a location such as "save, src/cart.ts:12:5". */
  async describe(position: StackFrame): Promise<string> {
    const { seq = '', request: script } =
      this.context.log.since(0, 'request.began').findLast(({ request }) => request.url === position.url) ?? {};
    // A page's own address is never fetched again: that could repeat what the request did.
    const mayHaveMap = script ? script.type !== 'Document' : /^https?:.*\.[cm]?[jt]sx?(\?|$)/.test(position.url);
    const map = mayHaveMap && this.#cached(`${seq} ${position.url}`, () => this.#ofScript(position.url, script));
    const place = await this.#place(position, map);
    return position.functionName ? `${oneLine(position.functionName, 80)}, ${place}` : place;
  }

  /** As `describe`, for a file whose source map's address is already known. */
  describeWith(position: StackFrame, mapUrl: string | undefined): Promise<string> {
    return this.#place(position, Boolean(mapUrl) && this.#load(mapUrl ?? '', position.url));
  }

  async #place({ url, lineNumber, columnNumber }: StackFrame, loading: Promise<TraceMap | undefined> | false) {
    const map = loading && (await tryWithin(MAP_TIMEOUT_MS, loading));
    const generated = { line: Math.max(lineNumber, 0) + 1, column: Math.max(columnNumber, 0) };
    const original = map ? originalPositionFor(map, generated) : undefined;
    const { source, line, column } =
      original && original.source !== null ? { ...original, source: original.source } : { source: url, ...generated };
    const page = this.context.frames.main.url;
    const origin = URL.canParse(page) ? `${new URL(page).origin}/` : '\0';
    return `${oneLine(source.startsWith(origin) ? source.slice(origin.length - 1) : source, 200)}:${line}:${column + 1}`;
  }

  #cached(key: string, load: () => Promise<TraceMap | undefined>): Promise<TraceMap | undefined> {
    const map = this.#maps.get(key) ?? optional(load());
    this.#maps.set(key, map);
    return map;
  }

  async #ofScript(url: string, script: NetworkRequest | undefined): Promise<TraceMap | undefined> {
    const header = Object.entries(script?.responseHeaders ?? {}).find(([name]) => /^(x-)?sourcemap$/i.test(name));
    if (header) return this.#load(header[1], url);
    const kept = script && (await tryWithin(PAGE_TIMEOUT_MS, this.network.wholeBodyOf(script)));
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
