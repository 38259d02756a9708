// What a `file:` page may load. Paths are relative to the workspace folder, which is itself `.`.
import { posix } from 'node:path';
import { maskPayload } from '../../../protocol/redaction/http.ts';

const extensions = (list: string) => new RegExp(`\\.(${list.replaceAll(' ', '|')})$`, 'i');

const PAGE = extensions('html? xhtml svg');
const SCRIPT = extensions('js mjs');
const STYLE = extensions('css');
const MEDIA = extensions(
  'a?png jpe?g gif webp avif bmp ico cur svg woff2? ttf otf eot mp[34] m4[av] webm og[gav] opus wav flac aac mov vtt wasm webmanifest',
);
const PDF = extensions('pdf');
const DATA = extensions(
  'json jsonl ndjson geojson topojson [ct]sv xml xslt? ya?ml txt md map gltf glb obj mtl bin glsl wgsl zip',
);

/** The top of a project also holds its configuration, so a page there gets fewer types of data, from fewer places. */
const DATASET = extensions('json jsonl ndjson geojson topojson [ct]sv gltf glb');
const DATASET_PLACE = /^(?:(?:data|assets|public|static)\/.+|[^/]+)$/;
const CONFIGURATION_NAME = /config|settings|(?<![a-z])(?:package|composer|lock|env|local|auth|keys?|tokens?)(?![a-z])/i;
const CREDENTIALS_NAME = /credential|secret|password|service.?account|(?:private|api).?key/i;

/** The values of `Sec-Fetch-Dest` with which the browser runs a script, and never hands its text to the page. */
const SCRIPT_DESTINATIONS = ['script', 'worker', 'sharedworker', 'audioworklet', 'paintworklet'];
const DOCUMENT_DESTINATIONS = ['document', 'iframe', 'frame', 'embed', 'object'];

/** What one origin serves: the pages of a folder, or one file that is no page and that the agent itself opened. */
export type Scope = { folder: string } | { file: string };

/** A request's `Sec-Fetch-Dest` and `Sec-Fetch-Site`, which a page cannot forge. Only the host's own requests have none. */
interface FetchMetadata {
  destination: string | undefined;
  site: string | undefined;
}

/**
 * `redirect` sends a document to the origin of its own scope, where the page that asked for it cannot read it.
 * `inspect` serves a file unless `holdsCredentials` says so of its start.
 */
type Decision = { action: 'serve' | 'inspect' | 'redirect' } | { action: 'refuse'; reason: string };

export const scopeOf = (path: string): Scope => (PAGE.test(path) ? { folder: posix.dirname(path) } : { file: path });

const SERVE: Decision = { action: 'serve' };
const refuse = (reason: string): Decision => ({ action: 'refuse', reason });

export function decide(scope: Scope, path: string, { destination, site }: FetchMetadata): Decision {
  const isDocument = DOCUMENT_DESTINATIONS.includes(destination ?? '');
  if (!isDocument && site !== undefined && site !== 'same-origin' && site !== 'none')
    return refuse("a page cannot load files through another page's origin. Use a relative address");
  if ('file' in scope)
    return path === scope.file ? SERVE : refuse('only the opened file is here. Open a file: address');
  if (destination === 'serviceworker') return refuse('a file: page cannot have a service worker. Use a dev server');
  if (![PAGE, SCRIPT, STYLE, MEDIA, PDF, DATA].some((kind) => kind.test(path)))
    return refuse('a file: page loads only web assets and data, and this type is neither. Use a dev server');

  if (DATA.test(path) && CREDENTIALS_NAME.test(posix.basename(path)))
    return refuse('its name says that it holds credentials. Rename it, or use a dev server');

  const isAtTop = scope.folder === '.';
  if (!isAtTop && path.startsWith(`${scope.folder}/`)) return SERVE;
  if (isAtTop && PAGE.test(path) && !path.includes('/')) return SERVE;
  if (isAtTop && DATASET.test(path) && DATASET_PLACE.test(path) && !CONFIGURATION_NAME.test(posix.basename(path)))
    return { action: 'inspect' };

  if (isDocument && [PAGE, MEDIA, PDF].some((kind) => kind.test(path))) return { action: 'redirect' };
  const isAsset =
    MEDIA.test(path) ||
    (SCRIPT.test(path) && SCRIPT_DESTINATIONS.includes(destination ?? '')) ||
    (STYLE.test(path) && destination === 'style') ||
    (path.endsWith('.map') && destination === undefined);
  if (isAsset) return SERVE;
  return refuse(
    isAtTop
      ? "a file: page at the project's top reads only JSON and CSV data, beside it or in data/, and no configuration. Put both in a subfolder, or use a dev server"
      : 'a file: page reads data only in its own folder. Move the file there, or use a dev server',
  );
}

/** Whether a text has a field that the network log would mask, such as `private_key`, or a CSV column of that kind. */
export function holdsCredentials(text: string): boolean {
  const header = /^[^{[\n]*/.exec(text)?.[0] ?? '';
  return maskPayload(text) !== text || CREDENTIALS_NAME.test(header);
}
