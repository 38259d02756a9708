// Turns the arguments of `browser_route` into a rule, or says what is wrong with them.
import { readWhole, type AgentFiles } from '../../../protocol/agent-files.ts';
import { invalidArgument } from '../../../protocol/errors.ts';
import type { HttpHeaders } from '../../../protocol/observations.ts';
import { quote } from '../../../protocol/quote.ts';
import type { MockResponse, Route } from '../../../protocol/routes.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { regExpOf } from '../../../protocol/url-pattern.ts';

type Args = WorkspaceArgs<'route'>;

const MAX_BODY_BYTES = 16 * 1024 ** 2;
const MAX_HEADER_CHARS = 32 * 1024;
const MAX_NAME_CHARS = 80;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** The proxy judges a request by the first of these, and the others decide where a request or its body ends. */
const BROWSERS_OWN =
  /^(origin|referer|host|sec-.*|upgrade(-insecure-requests)?|proxy-.*|connection|keep-alive|te|trailer|content-length|transfer-encoding)$/;
/** A mock's body is sent whole and as it is, whatever headers were copied with it. */
const FRAMING = ['content-length', 'content-encoding', 'transfer-encoding'];

export function methodOf(given: string | undefined): string | undefined {
  const method = given?.toUpperCase();
  if (method === undefined || ['*', 'ALL', 'ANY'].includes(method)) return undefined;
  if (/^[A-Z-]{1,20}$/.test(method)) return method;
  throw invalidArgument(`${quote(method, MAX_NAME_CHARS)} is not a method. Give one, such as POST, or none for all.`);
}

function headersOf(given: Record<string, unknown> = {}): HttpHeaders | undefined {
  const entries = Object.entries(given).map(([name, value]) => {
    const values = [value].flat();
    const isPlain = (each: unknown) =>
      (typeof each === 'string' || typeof each === 'number' || typeof each === 'boolean') &&
      !/[^\t -~\x80-\xff]/.test(String(each));
    if (TOKEN.test(name) && values.every(isPlain)) return [name.toLowerCase(), values.join('\n')] as const;
    const advice = 'Give {"name": "value"}, with no space or colon in a name, and one line of Latin-1 text as a value.';
    throw invalidArgument(`The header ${quote(name, MAX_NAME_CHARS)} is not valid. ${advice}`);
  });
  if (entries.flat().join('').length > MAX_HEADER_CHARS)
    throw invalidArgument(`The headers have more than ${MAX_HEADER_CHARS} characters. Give fewer.`);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function requestHeadersOf(given: Args['requestHeaders']): HttpHeaders | undefined {
  const headers = headersOf(given);
  const names = Object.keys(headers ?? {});
  if (names.includes('cookie')) throw invalidArgument('A rule cannot add cookies. Set them with browser_storage.');
  const own = names.find((name) => BROWSERS_OWN.test(name));
  if (own) throw invalidArgument(`Only the browser sets the header ${quote(own, MAX_NAME_CHARS)}. Leave it out.`);
  return headers;
}

function isJson(body: string): boolean {
  try {
    JSON.parse(body);
    return true;
  } catch {
    return false;
  }
}

/** The type of a file, or else of JSON or HTML, or else of the file that the pattern names. */
async function contentTypeOf({ url = '', path, body = '' }: Args): Promise<string> {
  const { default: mime } = await import('mime/lite');
  const byName = (name: string) => (name.includes('.') ? mime.getType(name) : null);
  const byContent = isJson(body) ? 'application/json' : null;
  const isHtml = /^\s*<(!doctype html|[a-z][a-z\d]*[\s>])/i.test(body);
  const type =
    path === undefined
      ? (byContent ?? byName(url.replace(/\?.*/, '')) ?? (isHtml ? 'text/html' : 'text/plain'))
      : (byName(path) ?? 'application/octet-stream');
  return type.startsWith('text/') ? `${type}; charset=utf-8` : type;
}

async function responseOf(args: Args): Promise<MockResponse> {
  const { status = 200, body, path } = args;
  if (body !== undefined && path !== undefined) throw invalidArgument('A mock has one body. Give body or path.');
  const given = Object.entries(headersOf(args.headers) ?? {}).filter(([name]) => !FRAMING.includes(name));
  const headers: HttpHeaders = { 'content-type': await contentTypeOf(args), ...Object.fromEntries(given) };
  const leadsToWeb = (location: string) => /^https?:$/.test(URL.parse(location, 'http://host')?.protocol ?? '');
  if (headers.location?.split('\n').every(leadsToWeb) === false)
    throw invalidArgument('A mock may redirect only to an http or https address. Give one as its location.');
  return { status, headers, body, path };
}

export async function ruleOf(args: Args, files: AgentFiles): Promise<{ route: Route; body?: Uint8Array }> {
  const { url, times, status, path } = args;
  if (url === undefined) throw invalidArgument('A rule needs a url. Give a glob or a part of the address.');
  const route: Route = { url, regExp: regExpOf(url), method: methodOf(args.method), times };
  if (args.delay) route.delayMs = args.delay;
  const requestHeaders = requestHeadersOf(args.requestHeaders);
  // Some models fill in every option, so an empty body counts only where the rule would otherwise do nothing.
  const hasOtherJob = Boolean(args.abort || args.delay || requestHeaders || path);
  const body = args.body === '' && hasOtherJob ? undefined : args.body;
  const answers = status !== undefined || body !== undefined || path !== undefined;

  if ([answers, args.abort, requestHeaders].filter(Boolean).length > 1)
    throw invalidArgument(
      'A rule answers (status, body, path), aborts, or adds requestHeaders. Give one of the three.',
    );
  if (!answers && headersOf(args.headers))
    throw invalidArgument(
      "headers are a mock's own. Give its status or body too, or add to a request with requestHeaders.",
    );
  if (args.abort) return { route: { ...route, abort: true } };
  if (!answers) {
    if (requestHeaders ?? route.delayMs) return { route: { ...route, requestHeaders } };
    throw invalidArgument('This rule would do nothing. Give status, body, path, delay, abort or requestHeaders.');
  }
  const response = await responseOf({ ...args, body });
  const bytes = path === undefined ? Buffer.from(body ?? '') : await readWhole(await files.read(path), MAX_BODY_BYTES);
  return { route: { ...route, response }, body: bytes };
}
