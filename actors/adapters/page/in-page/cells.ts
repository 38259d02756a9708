// Decides whether a listener on a table is meant for its cells, as in a calendar or a game board, or for its rows.
import { listensForPresses } from './affordances.ts';
import { matches } from './tree.ts';

/** A month, with its headers and week numbers. */
const MAX_BOARD_CELLS = 60;
const MAX_BOARD_CELL_CHARS = 3;

/** Responsive tables and tests put these on every cell. */
const PLAIN_DATA = /^data-(label|title|th|testid|v-.*)$/;

/** `listener` is the nearest ancestor that listens for presses. */
export function isTargetCell(cell: Element, role: string, listener: Element): boolean {
  if (role === 'gridcell') return true;
  const row = cell.parentElement;
  const table = role === 'cell' ? cell.closest('table, [role=table]') : null;
  if (!row || !table || listensForPresses(row)) return false;
  if (!table.contains(listener) && table.parentElement !== listener) return false;
  if (cell.getAttributeNames().some((name) => name.startsWith('data-') && !PLAIN_DATA.test(name))) return true;
  if (row.textContent.replace(/\s/g, '').length <= MAX_BOARD_CELL_CHARS * row.childElementCount) return true;
  // A row with an id or data of its own stands for a record, and is the target itself.
  const isRecord = row.getAttributeNames().some((name) => name === 'id' || name.startsWith('data-'));
  return !isRecord && (matches(table, '[role=grid]') || !table.getElementsByTagName('td')[MAX_BOARD_CELLS]);
}
