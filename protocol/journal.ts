import { z } from 'zod';
import { errorCode } from './errors.ts';

export const JOURNAL_VERSION = 1;

export type StateValue = string | { [region: string]: StateValue | undefined };
const stateValue: z.ZodType<StateValue> = z.lazy(() => z.union([z.string(), z.record(z.string(), stateValue)]));

export const actorState = z.object({ value: stateValue, context: z.record(z.string(), z.unknown()) });
export type ActorState = z.infer<typeof actorState>;

const heading = z.object({
  v: z.literal(JOURNAL_VERSION),
  /** Milliseconds since 1970. */
  at: z.number(),
  /** `KIND.ID`, which is also the end of its mailbox's subject. */
  actor: z.string().regex(/^[a-z]+\.[a-z0-9_-]+$/),
  /** Counts this actor's records, from 0 where its history was last cut. */
  n: z.int().min(0),
});

/** One line of the `lifecycle` stream. */
export const journalRecord = z.discriminatedUnion('type', [
  heading.extend({ type: z.literal('started'), input: z.unknown().optional() }),
  heading.extend({ type: z.literal('event'), event: z.looseObject({ type: z.string() }) }),
  heading.extend({ type: z.literal('checkpoint'), state: actorState }),
  /** Some records before this one could not be stored. A checkpoint follows. */
  heading.extend({ type: z.literal('gap') }),
  heading.extend({ type: z.literal('ended'), state: actorState }),
]);
export type JournalRecord = z.infer<typeof journalRecord>;

export type JournalEntry<Each = JournalRecord> = Each extends unknown ? Omit<Each, keyof typeof heading.shape> : never;

/** One line of the `activity` stream, which is kept in memory and purged with its browser. */
export const activityRecord = z.object({
  v: z.literal(JOURNAL_VERSION),
  at: z.number(),
  workspace: z.string(),
  session: z.string(),
  tool: z.string(),
  /** The URL or selector that the call named. Never the text that it typed. */
  target: z.string().optional(),
  /** What an action did, a line for each effect. */
  effect: z.string().optional(),
  error: errorCode.optional(),
  tookMs: z.number(),
});
export type ActivityRecord = z.infer<typeof activityRecord>;
