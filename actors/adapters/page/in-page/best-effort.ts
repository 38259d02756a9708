/** Runs work that only an exported test needs. An odd page, such as one with DOM clobbering, must not fail the action. */
export function bestEffort<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
