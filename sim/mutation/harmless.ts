/** The mutants that no agent or person could tell from the real charts, each with the reason why. */
export const HARMLESS: Record<string, string> = {};
