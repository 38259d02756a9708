import { PortholeError } from './errors.ts';

/** Schemes that are written without `//`. Any other word before a colon is a host with a port, or a search. */
const OPAQUE_SCHEME = /^(about|blob|data|file|filesystem|javascript|mailto|tel|view-source|chrome|devtools):(?!\s)/i;
const HIERARCHICAL_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const BARE_HOST = /^(?<host>\[[\da-f:.]+\]|[^\s/?#:@\\]+)(?<port>:\d+)?(?:[/?#].*)?$/isu;
const LOCAL_HOST = /^(\[.*\]|\d{1,3}(\.\d{1,3}){3}|(.+\.)?localhost\.?)$/i;
const DOMAIN = /^([\p{L}\p{M}\p{N}_-]+\.)+(\p{L}[\p{L}\p{M}]+|xn--[a-z\d-]+)\.?$/iu;

/** What typing `input` into an address bar opens: a URL as it is, a bare host with a scheme, or else a search. */
export function resolveAddress(input: string, searchUrl: string): URL {
  const typed = input.trim().toWellFormed();
  if (OPAQUE_SCHEME.test(typed) || HIERARCHICAL_SCHEME.test(typed) || /^javascript:/i.test(typed)) return parse(typed);

  const { host = '', port } = BARE_HOST.exec(typed)?.groups ?? {};
  if (LOCAL_HOST.test(host)) return parse(`http://${typed}`);
  if (DOMAIN.test(host)) return parse(`https://${typed}`);
  // A single word with a port is a machine on the local network, such as a container.
  if (port && /^[a-z][\w-]*$/i.test(host)) return parse(`http://${typed}`);
  return parse(searchUrl.replaceAll('%s', () => encodeURIComponent(typed)));
}

function parse(url: string): URL {
  if (URL.canParse(url)) return new URL(url);
  const shown = JSON.stringify(url.slice(0, 200));
  throw new PortholeError('INVALID_ARGUMENT', `${shown} is not a valid URL. Check its host and port.`);
}
