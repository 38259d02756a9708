// Frameworks, bundlers and source maps each name a source file in their own way. A pick has one: `src/Cart.jsx:12`.

export interface Project {
  /** The project's folder, if that is known. */
  root: string;
  /** The paths of the addresses that the page has loaded. A dev server's are its files' paths from its root. */
  served: string[];
}

/** As in `webpack://app/./`, `webpack-internal:///(app-pages-browser)/./` and `turbopack:///[project]/`. */
const BUNDLER = /^(?:webpack(?:-internal)?:\/\/[^/]*\/(?:\([^)]*\)\/)?|(?:turbopack:\/\/\/)?\[project]\/)/;
const LOCAL_ORIGIN = /^(?:file:\/\/|https?:\/\/(?:localhost|127\.0\.0\.1|\[::1])(?::\d+)?(?=\/))/;
const POSITION = /(:\d+)(?::\d+)?$/;

const withSlashes = (path: string) => path.replaceAll('\\', '/').replace(/^\/(?=[a-z]:\/)/i, '');

/**
 * Returns the file's path from the project's root, with its line. `place` is an address, or a path on the page's own
 * origin, unless `isOnDisk`. A file that is outside the project, or on another site, keeps its whole path.
 */
export function sourcePath(place: string, { root, served }: Project, { isOnDisk = false } = {}): string {
  const [position = '', line = ''] = POSITION.exec(place) ?? [];
  const address = place.slice(0, place.length - position.length).replace(/\?.*/, '');
  const path = address
    .replace(BUNDLER, '')
    .replace(LOCAL_ORIGIN, '')
    .replace(/^\/@fs\//, '/');
  const file = withSlashes(isOnDisk ? path : decoded(path));
  if (!/\.\w+$/.test(file) || file.includes('://')) return address + line;

  const folder = `${withSlashes(root).replace(/\/$/, '')}/`;
  if (/^(\/.|[a-z]:\/)/i.test(folder) && file.startsWith(folder)) return file.slice(folder.length) + line;
  const [longest] = served.filter((each) => file.endsWith(each)).sort((one, other) => other.length - one.length);
  if (longest) return longest.slice(1) + line;
  const isAbsolute = isOnDisk || /^(file:|\/@fs\/)/.test(address);
  return file.replace(isAbsolute ? /^\.\// : /^(\.?\/)+/, '') + line;
}

function decoded(path: string): string {
  return path.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
}
