/** axe-core's scale, worst first, which the other checks share. */
export const SEVERITIES = ['critical', 'serious', 'moderate', 'minor'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** One kind of fault, and each place that has it. All text is ready to show: what a page wrote is already escaped. */
export interface Finding {
  severity: Severity;
  problem: string;
  fix: string;
  /** One line each, which starts with an element and its ref, a source position or an address. */
  places: string[];
  /** How many more places there are than `places` lists. */
  unlisted?: number;
}

/** The outcome of one check. */
export interface Outcome {
  findings: Finding[];
  /** Sentences with figures, and with what the check could not tell. */
  notes: string[];
  /** The check left a part of its scope out, which `notes` explains. */
  isPartial?: boolean;
}
