const SETS = ['browser', 'tasks', 'web'] as const;

/** What `--tools` names. It imports nothing, as it runs before the host is started. */
export function toolSetsIn(typed: string): (typeof SETS)[number][] {
  const names = typed.toLowerCase().match(/[^\s,]+/g) ?? [''];
  if (names.every((name) => name === 'all' || SETS.some((set) => set === name)))
    return SETS.filter((set) => names.includes(set) || names.includes('all'));
  throw new Error(`--tools cannot be ${JSON.stringify(typed)}. Give all, or some of ${SETS.join(',')}.`);
}
