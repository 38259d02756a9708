import type { Observation } from '../../../../protocol/observations.ts';

type Logged = Observation<'console.error' | 'console.message'>;

/** Frameworks log an error and throw it too. */
export const gistOf = (text: string): string =>
  text.replace(/^(?:Uncaught (?:\(in promise\) )?)?(?:Error: )?/, '').trim();

/**
 * Folds each error or warning into its first occurrence, with the count of them all. Other levels stay apart, since
 * their order is what a reader traces a program by.
 */
export function foldRepeats<Entry extends Logged>(entries: Entry[]): Entry[] {
  const firsts = new Map<string | Entry, Entry>();
  for (const entry of entries) {
    const { level, text, times } = entry.message;
    const key = level === 'error' || level === 'warning' ? `${level} ${gistOf(text)}` : entry;
    const first = firsts.get(key);
    firsts.set(key, first ? { ...first, message: { ...first.message, times: first.message.times + times } } : entry);
  }
  return [...firsts.values()];
}
