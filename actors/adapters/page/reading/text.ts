import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { Link, PageText, Subject, TextFormat } from '../in-page/content.ts';
import turndown from '../in-page/turndown.ts?script';
import { withClosedRoots } from '../frames/closed-roots.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import type { World } from '../frames/world.ts';
import { FRAME_MARK } from '../text/frame-mark.ts';
import { pageOfItems, pageOfText } from '../../../../protocol/paging.ts';
import { formatUnfinished, readAllRows } from './all-rows.ts';
import { pdfText } from './pdf.ts';
import { saveText } from './save-text.ts';

const MAX_NOTES = 3;

/** A frame that failed, or does not answer, adds nothing. */
async function inFrame<Value>(world: World, id: number, read: (world: World) => Promise<Value>) {
  const frame = await frameIn({ world, id });
  return frame?.unreachableUrl ? undefined : frame?.ifResponsive(read);
}

type OwnText = (world: World, scope: number | undefined) => Promise<string>;

/** The text of a document or of an element, with its frames. `ownText` reads one document, and leaves marks for its frames. */
async function textWithFrames(operation: PageOperation, world: World, scope: number | undefined, ownText: OwnText) {
  const withFrames = async (outer: World, marked: string): Promise<string> => {
    const read = async (inner: World) => withFrames(inner, await ownText(inner, undefined));
    const parts = marked
      .split(FRAME_MARK)
      .map(async (part, index) => (index % 2 ? inFrame(outer, Number(part), read) : part));
    return (await Promise.all(parts)).join('');
  };
  const whole = await operation.wait(withFrames(world, await operation.work(world, () => ownText(world, scope))));
  return operation.tab.browser.maskSecrets(whole);
}

/** `onRead` gets each document's own result. */
export function pageText(
  operation: PageOperation,
  world: World,
  scope: number | undefined,
  format: TextFormat,
  onRead?: (world: World, read: PageText) => void,
): Promise<string> {
  return textWithFrames(operation, world, scope, async (of, within) => {
    const pdf = operation.tab.pdfs.in(of.frame);
    if (pdf) return pdfText(operation, pdf);
    if (format === 'markdown') await of.load('useTurndown', turndown);
    const read = await withClosedRoots(of, () => of.call('readText', within, format));
    onRead?.(of, read);
    return read.text;
  });
}

type Read = (
  operation: PageOperation,
  world: World,
  scope: number | undefined,
  format: TextFormat,
) => Promise<{ text: string; notes: string[] }>;

const drawnText: Read = async (operation, world, scope, format) => {
  const notes: string[] = [];
  const takeNotes = (of: World, read: PageText) => notes.push(...notesOn(operation, of, read));
  return { text: await pageText(operation, world, scope, format, takeNotes), notes };
};

/** A first read finds the documents that answer. They are then scrolled through one at a time. */
const allText: Read = async (operation, world, scope, format) => {
  const [documents, notes]: [World[], string[]] = [[], []];
  await pageText(operation, world, scope, format, (of) => documents.push(of));
  const texts = new Map<World, string>();
  for (const of of documents) {
    const { read, unfinished } = await readAllRows(operation, of, of === world ? scope : undefined, format);
    texts.set(of, read.text);
    notes.push(
      ...unfinished.map((list) => formatUnfinished(nameOf(operation, of, list), list)),
      ...notesOn(operation, of, read),
    );
  }
  const ownText: OwnText = async (of, within) => texts.get(of) ?? pageText(operation, of, within, format);
  return { text: await textWithFrames(operation, world, scope, ownText), notes };
};

export function getText(
  operation: PageOperation,
  { selector, format = 'text', offset, all, path, overwrite }: PageArgs<'get_text'>,
): Promise<Block[]> {
  return reading(operation, selector, async (world, element) => {
    const read = await (all ? allText : drawnText)(operation, world, element?.id, format);
    const whole = read.text.trim();
    const none = element?.visible === false ? 'The element is hidden.' : 'There is no visible text.';
    const after = [...read.notes.slice(0, MAX_NOTES).map((note) => text(note)), ...matchBlocks(element)];
    const content = async () => {
      if (!whole) return [text(path ? `${none} Nothing was saved.` : none)];
      return path
        ? [await saveText(operation, `${whole}\n`, { path, overwrite })]
        : pageOfText(whole, operation.pageSize(after), offset);
    };
    return [...(await content()), ...after];
  });
}

const nameOf = ({ tab }: PageOperation, world: World, { id, head }: Subject) =>
  `${head} ${tab.browser.refs.show({ world, id })}`;

function notesOn(operation: PageOperation, world: World, { modal, partial }: PageText): string[] {
  const named = (subject: Subject) => nameOf(operation, world, subject);
  return [
    ...(modal ? [`The modal ${named(modal)} is open. The text outside it is behind it.`] : []),
    ...partial
      .slice(0, MAX_NOTES)
      .map((list) => `Only part of ${named(list)} is drawn: ${list.extent}. Pass all: true to read the rest.`),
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
    const after = matchBlocks(element);
    return [...pageOfItems(links, operation.pageSize(after), offset), ...after];
  });
}
