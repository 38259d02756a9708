const SETS = ['browser', 'tasks', 'web'] as const;

/** Parses the value of `--tools`. This file imports nothing, as the launcher runs it before starting the host. */
export function parseToolSets(typed: string): (typeof SETS)[number][] {
  const names = typed.toLowerCase().match(/[^\s,]+/g) ?? [''];
  if (names.every((name) => name === 'all' || SETS.some((set) => set === name)))
    return SETS.filter((set) => names.includes(set) || names.includes('all'));
  throw new Error(`--tools cannot be ${JSON.stringify(typed)}. Give all, or some of ${SETS.join(',')}.`);
}
