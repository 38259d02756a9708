// A no-op placeholder. A chart only names its effects: its actor provides them, and a replay keeps these no-ops.

export const effect = (): void => undefined;

type Effect<Params> = (_: unknown, params: Params) => void;

export const effectWith = <Params>(): Effect<Params> => effect;

/** For `params`: passes the event itself to an action. */
export const theEvent = <Event>({ event }: { event: Event }): Event => event;
