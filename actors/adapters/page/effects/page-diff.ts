import { clip, quote } from '../../../../protocol/quote.ts';
import type { ChangedLine, DocumentChanges, PageDiff } from '../../../../protocol/steps.ts';
import type { Refs } from '../frames/refs.ts';
import type { World } from '../frames/world.ts';
import type { PageChanges } from '../in-page/watch.ts';
import { formatChange } from '../text/effect-text.ts';

const MAX_ADDED_LINES = 30;
const MAX_REMOVED_LINES = 8;
const MAX_CHANGE_CHARS = 4_000;
const MAX_NAME_CHARS = 400;

/** Merges the changes of a tab's documents, within bounds. Only a line that is kept gets a ref. */
export function pageDiffOf(refs: Refs, pages: { world: World; changes: PageChanges }[]): PageDiff {
  const room = { added: MAX_ADDED_LINES, removed: MAX_REMOVED_LINES, chars: MAX_CHANGE_CHARS };
  const lines: ChangedLine[] = [];
  let omittedLines = 0;
  for (const { world, changes } of pages) {
    omittedLines += changes.more;
    for (const { sign, line } of changes.changes) {
      const hasRoom = (sign === '-' ? (room.removed -= 1) : (room.added -= 1)) >= 0 && room.chars > 0;
      if (!hasRoom) {
        omittedLines += 1;
        continue;
      }
      const ref = line.id && sign !== '-' ? refs.show({ world, id: line.id }) : undefined;
      const changed = { sign, head: withShortName(line.head), ref, states: line.tail };
      room.chars -= formatChange(changed).length;
      lines.push(changed);
    }
  }
  const title = pages.find(({ world }) => !world.frame.parent)?.changes.title;
  return { title, lines, omittedLines, documents: pages.map(({ changes }) => documentChangesOf(changes)) };
}

const documentChangesOf = ({ complaints, scrolledTo, brief, traces, unseen }: PageChanges): DocumentChanges => ({
  validationMessages: complaints,
  scrolledTo,
  transient: brief.map(({ head }) => withShortName(head)),
  traces,
  unseen,
});

/** Cuts a long name inside its quotes. */
function withShortName(head: string): string {
  const start = head.indexOf('"');
  if (head.length <= MAX_NAME_CHARS || start < 0) return head;
  return head.slice(0, start) + quote(clip(String(JSON.parse(head.slice(start))), MAX_NAME_CHARS));
}
