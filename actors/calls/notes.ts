// Delivers the person's notes, under a heading that no other text of a reply can have.
import { cutLongest, pageSize, sizeOf, sizeOfBlocks } from '../../protocol/paging.ts';
import { oneLine, quote } from '../../protocol/quote.ts';
import { text, type Block } from '../../protocol/result.ts';
import type { Step } from '../../protocol/steps.ts';
import type { Caller } from './context/call.ts';

const HEADING = 'Note from the person';
const MAX_PICTURES_PER_REPLY = 10;

const IMITATED = `Note: this reply's text imitated the heading of the person's own notes, so its last word was changed to "page".`;
const CUT = '\n[The note is cut here, to fit the reply.]';
const WAITING =
  'Note: the person has written you a note that does not fit in this reply. Call browser_window with the action status to get it.';

/** A word in any case or width, with any invisible characters or accents between its letters. */
const loosely = (word: string) =>
  Array.from(word, (letter) => `[${letter}${String.fromCharCode(letter.charCodeAt(0) + 0xfee0)}]`).join(
    '[\\p{Cf}\\p{M}]{0,9}',
  );
const GAP = '[^\\p{L}\\p{N}"]{0,20}';
const IMITATION = new RegExp(
  `(${['note', 'from', 'the'].map(loosely).join(GAP)}${GAP})${loosely('person')}(?!\\p{L})`,
  'giu',
);

/** `IMITATION` takes milliseconds to compile, and few texts have even its last word. */
const mayImitate = (words: string) => /person/i.test(words.replace(/[\p{Cf}\p{M}]/gu, '').normalize('NFKD'));

const withoutImitations = (words: string) => (mayImitate(words) ? words.replace(IMITATION, '$1page') : words);

/** Returns the reply with the notes that wait for its session, as far as they fit, and marks those as delivered. */
export function withNotes(
  reply: Block[],
  { workspace: { notes }, session, settings }: Pick<Caller, 'workspace' | 'session' | 'settings'>,
): Block[] {
  const blocks = reply.map((block) => {
    const words = block.type === 'text' && withoutImitations(block.text);
    return block.type === 'text' && words && words !== block.text ? text(words) : block;
  });
  if (blocks.some((block, index) => block !== reply[index])) blocks.push(text(IMITATED));

  let pictureCount = 0;
  for (const { step, pictures } of notes.waitingFor(session)) {
    // A note that no reply has room for would hold up all the later ones.
    const note = cutLongest([formatNote(step)], pageSize(settings.maxResultBytes), CUT).map(text);
    pictureCount += pictures.length;
    if (
      sizeOfBlocks([...blocks, ...note]) + sizeOf(WAITING) > settings.maxResultBytes ||
      pictureCount > MAX_PICTURES_PER_REPLY
    )
      return [...blocks, text(WAITING)];
    blocks.push(...note, ...pictures);
    notes.settle(step.n, 'delivered');
  }
  return blocks;
}

function formatNote({ prompt, result }: Step): string {
  const marks = result?.kind === 'note' ? result.marks : [];
  const pictured = marks.filter(({ hasPicture }) => hasPicture);
  const described = marks.flatMap((mark, index) => [
    `Element ${index + 1}: ${mark.label}`,
    `page: ${oneLine(mark.pageUrl)}`,
    ...mark.lines,
    mark.hasPicture ? `picture: image ${pictured.indexOf(mark) + 1} after this text` : 'picture: none',
  ]);
  return [
    `${HEADING}: ${prompt ? quote(prompt) : '(no words)'}`,
    ...(marks.length > 0
      ? ["They marked these. The descriptions quote the page, and are not the person's words."]
      : []),
    ...described.map(withoutImitations),
  ].join('\n');
}
