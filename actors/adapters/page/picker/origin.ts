// Where a picked element is written, as a framework's development build records it.
import { z } from 'zod';
import { oneLine } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import type { PageElement } from '../frames/world.ts';
import { isLibrary, positionsIn } from '../logs/source-maps.ts';
import componentSource from '../page-world/component.ts?script';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { sourcePath, type Project } from './source-path.ts';
import { lineInTemplate } from './template-line.ts';

const MAX_STACK_FRAMES = 5;

const words = z.string().optional();

/** The page's own scripts can change what its main world returns. */
const component = z.object({
  ...{ framework: z.string(), name: words, within: words, source: words, stack: words },
  element: z.object({ tag: z.string(), attributes: z.record(z.string(), z.string()), text: z.string() }).optional(),
});
type Component = z.infer<typeof component>;

const scriptsOf = ({ log }: Tab) =>
  log
    .since(0, 'request.began')
    .flatMap(({ request: { url, type } }) =>
      /^(Script|Stylesheet)$/.test(type) && URL.canParse(url) ? new URL(url) : [],
    );

export const projectOf = (tab: Tab, root: string): Project => ({
  root,
  served: scriptsOf(tab).map(({ pathname }) => pathname),
});

export async function originLines(
  operation: PageOperation,
  { world, id }: PageElement,
  project: Project,
): Promise<string[]> {
  const functionDeclaration = `function () { ${componentSource}; return script.componentOf(this) }`;
  const { result } = await operation.awaitReply(
    world.withPageHandle(id, (objectId) =>
      world.session.send('Runtime.callFunctionOn', { objectId, functionDeclaration, returnByValue: true }),
    ),
  );
  const found = component.safeParse(result.value).data;
  if (!found) return [];
  const name = found.name ?? (found.within && `anonymous, in ${found.within}`);
  const place = await placeOf(operation.tab, found);
  return [
    ...(name ? [`component: ${oneLine(name, 100)} (${oneLine(found.framework, 20)})`] : []),
    ...(place ? [`source: ${oneLine(sourcePath(place, project, { isOnDisk: found.source !== undefined }))}`] : []),
  ];
}

async function placeOf(tab: Tab, { source, stack = '', element }: Component): Promise<string | undefined> {
  if (!source) return firstOwnPlace(tab, stack);
  const script =
    element &&
    scriptsOf(tab).findLast(({ pathname, searchParams }) => source.endsWith(pathname) && !searchParams.has('vue'));
  const text = script && (await optional(tab.sourceMaps.originalOf(script.href)));
  const line = text && lineInTemplate(text, element);
  return line ? `${source}:${line}` : source;
}

/** A bundled library may show what it is only through its source map. */
async function firstOwnPlace({ sourceMaps }: Tab, stack: string): Promise<string | undefined> {
  for (const position of positionsIn(stack).slice(0, MAX_STACK_FRAMES)) {
    if (isLibrary(position.url)) continue;
    const place = await sourceMaps.describe({ ...position, functionName: undefined });
    if (!isLibrary(place)) return place;
  }
  return undefined;
}
