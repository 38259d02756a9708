import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { Link, PageText } from '../in-page/content.ts';
import turndown from '../in-page/turndown.ts?script';
import { withClosedRoots } from '../frames/closed-roots.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import type { Refs } from '../frames/refs.ts';
import type { World } from '../frames/world.ts';
import { FRAME_MARK } from '../text/frame-mark.ts';
import { pageOfItems, pageOfText } from '../../../../protocol/paging.ts';
import { pdfText } from './pdf.ts';

const MAX_NOTES = 3;

type Format = 'text' | 'markdown';

/** A frame that failed, or does not answer, adds nothing. */
async function inFrame<Value>(world: World, id: number, read: (world: World) => Promise<Value>) {
  const frame = await frameIn({ world, id });
  return frame?.unreachableUrl ? undefined : frame?.ifResponsive(read);
}

/** The text of a document or of an element, with its frames. `onRead` gets each document's own result. */
export async function pageText(
  operation: PageOperation,
  world: World,
  scope: number | undefined,
  format: Format,
  onRead?: (world: World, read: PageText) => void,
): Promise<string> {
  const ownText = async (of: World, within?: number) => {
    const pdf = operation.tab.pdfs.in(of.frame);
    if (pdf) return pdfText(operation, pdf);
    if (format === 'markdown') await of.load('useTurndown', turndown);
    const read = await withClosedRoots(of, () => of.call('readText', within, format));
    onRead?.(of, read);
    return read.text;
  };
  const withFrames = async (outer: World, marked: string): Promise<string> => {
    const read = async (inner: World) => withFrames(inner, await ownText(inner));
    const parts = marked
      .split(FRAME_MARK)
      .map(async (part, index) => (index % 2 ? inFrame(outer, Number(part), read) : part));
    return (await Promise.all(parts)).join('');
  };
  const whole = await operation.wait(withFrames(world, await operation.work(world, () => ownText(world, scope))));
  return operation.tab.browser.maskSecrets(whole);
}

export function getText(
  operation: PageOperation,
  { selector, format = 'text', offset }: PageArgs<'get_text'>,
): Promise<Block[]> {
  return reading(operation, selector, async (world, element) => {
    const notes: string[] = [];
    const takeNotes = (of: World, read: PageText) => notes.push(...notesOn(operation.tab.browser.refs, of, read));
    const whole = (await pageText(operation, world, element?.id, format, takeNotes)).trim();
    const none = element?.visible === false ? 'The element is hidden.' : 'There is no visible text.';
    return [
      ...(whole ? pageOfText(whole, offset) : [text(none)]),
      ...notes.slice(0, MAX_NOTES).map((note) => text(note)),
      ...matchBlocks(element),
    ];
  });
}

function notesOn(refs: Refs, world: World, { modal, partial }: PageText): string[] {
  const named = ({ id, head }: { id: number; head: string }) => `${head} ${refs.show({ world, id })}`;
  return [
    ...(modal ? [`The modal ${named(modal)} is open. The text outside it is behind it.`] : []),
    ...partial
      .slice(0, MAX_NOTES)
      .map((list) => `Only part of ${named(list)} is drawn: ${list.extent}. Scroll it to read more.`),
  ];
}

export function getLinks(operation: PageOperation, { selector, offset }: PageArgs<'get_links'>): Promise<Block[]> {
  const withFrames = async (outer: World, items: (Link | number)[]): Promise<Link[]> => {
    const read = async (inner: World) => withFrames(inner, await inner.call('readLinks', undefined));
    const parts = items.map(async (item) =>
      typeof item === 'number' ? ((await inFrame(outer, item, read)) ?? []) : item,
    );
    return (await Promise.all(parts)).flat();
  };
  return reading(operation, selector, async (world, element) => {
    const links = await operation.wait(
      withFrames(world, await operation.work(world, () => world.call('readLinks', element?.id))),
    );
    return [...pageOfItems(links, offset), ...matchBlocks(element)];
  });
}
