// The statements for a rule of `browser_route`.
import type { HttpHeaders } from '../../../protocol/observations.ts';
import type { MockResponse, Route } from '../../../protocol/routes.ts';
import type { Script } from './script.ts';
import { call, Code, escapeRegExp, indent, literal, MAX_CALL_CHARS, regExp, type Value } from './syntax.ts';

export function formatRoute(script: Script, context: string, route: Route): string[] {
  const { method, delayMs, times } = route;
  const pattern = patternOf(script, route);
  const ending = endingOf(script, route);
  if (!method && !delayMs && pattern.source.length + ending.length <= MAX_CALL_CHARS)
    return [`await ${call(`${context}.route`, pattern, new Code(`(route) => ${ending}`), { times })};`];
  // Playwright's own `times` would count the requests of other methods too.
  const counter = method && times ? script.variable('matched') : undefined;
  const conditions = [
    method && `route.request().method() !== ${literal(method)}`,
    counter && `++${counter} > ${literal(times)}`,
  ];
  const body = [
    ...(method ? [`if (${conditions.filter(Boolean).join(' || ')}) return route.fallback();`] : []),
    ...(delayMs ? [`await new Promise((resolve) => setTimeout(resolve, ${literal(delayMs)}));`] : []),
    `await ${ending};`,
  ];
  return [
    ...(counter ? [`let ${counter} = 0;`] : []),
    `await ${context}.route(${pattern.source}, async (route) => {`,
    ...indent(body),
    `}${times && !counter ? `, ${literal({ times })}` : ''});`,
  ];
}

export const formatUnroute = (script: Script, context: string, route: Route): string =>
  `await ${call(`${context}.unroute`, patternOf(script, route))};`;

/** Any origin will do for the base URL's. Added headers keep the anchor that stops a query from attracting them. */
function patternOf({ origin }: Script, { regExp: source, requestHeaders }: Route): Code {
  if (requestHeaders) return regExp(source);
  const [, host] = origin?.split('//') ?? [];
  const anywhere = source.replace(/^\^(\[\^\?\]|\.)\*/, '');
  return regExp(host ? anywhere.replace(escapeRegExp(host), '[^/]+') : anywhere);
}

function endingOf(script: Script, { abort, response, requestHeaders }: Route): string {
  if (abort) return 'route.abort()';
  if (response) return call('route.fulfill', fulfilmentOf(script, response));
  if (!requestHeaders) return 'route.continue()';
  const added = literal(headersOf(script, requestHeaders)).slice(2, -2);
  return `route.continue({ headers: { ...route.request().headers(), ${added} } })`;
}

function fulfilmentOf(script: Script, { status, headers, body, path }: MockResponse): Value {
  const { 'content-type': contentType, ...others } = headers;
  if (body) script.known.push(body);
  return {
    status: status === 200 ? undefined : status,
    contentType,
    headers: Object.keys(others).length ? headersOf(script, others) : undefined,
    body,
    path,
  };
}

const headersOf = (script: Script, headers: HttpHeaders) =>
  Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, script.entered({ text }, name)]));
