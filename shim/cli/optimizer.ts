// Node 20 optimizes a function once it has run for a moment. In a session's first hundred calls that keeps a second core
// from the browser, for code that seldom repays it. What is truly hot is still optimized, a little later.

/** Each flag's value in Node 20, and ours. Later versions have other flags. */
const FLAGS = {
  'ticks-before-optimization': [3, 60],
  'max-bytecode-size-for-early-opt': [81, 0],
  // Inline caches are cheap, and a function that runs once a call would otherwise go without them for eight calls.
  'interrupt-budget-factor-for-feedback-allocation': [8, 1],
} as const;

let isPatient = false;

function setPatient(patient: boolean): void {
  if (patient === isPatient || parseInt(process.versions.node) !== 20) return;
  isPatient = patient;
  const flags = Object.entries(FLAGS).map(([name, [usual, ours]]) => `--${name}=${patient ? ours : usual}`);
  process.getBuiltinModule('node:v8').setFlagsFromString(flags.join(' '));
}

/** V8 takes cached code only under the flags that it was made with, so this is for after the program has loaded. */
export const optimizeLater = (): void => setPatient(true);

export function withUsualFlags(work: () => void): void {
  const wasPatient = isPatient;
  setPatient(false);
  work();
  setPatient(wasPatient);
}
