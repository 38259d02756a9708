import { initialTransition, transition, type AnyMachineSnapshot, type AnyStateMachine } from 'xstate';
import { messageOf, PortholeError } from '../protocol/errors.ts';
import { isActorKind, isEventOf } from '../protocol/events.ts';
import {
  actorState,
  JOURNAL_VERSION,
  journalRecord,
  type ActorState,
  type JournalRecord,
} from '../protocol/journal.ts';
import { charts } from './charts.ts';
import { EventMigration, migrateState } from './migrations.ts';

export interface ReplayedActor extends ActorState {
  ended: boolean;
  /** Records are missing with no checkpoint after them, so the state is the last one known for certain. */
  incomplete: boolean;
}

interface History {
  /** Undefined if the actor's `started` record could not be stored. */
  snapshot: AnyMachineSnapshot | undefined;
  n: number;
  ended: boolean;
  incomplete: boolean;
}

const UNKNOWN = { value: 'unknown', context: {} };

export const stateOf = (snapshot: { value: unknown; context: unknown }): ActorState =>
  actorState.parse({ value: snapshot.value, context: snapshot.context });

/** Throws a plain error that says what is wrong with the line. */
export function parseRecord(line: string): JournalRecord {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new Error('it is not whole JSON, so it was torn or is not from a journal');
  }
  if (typeof value === 'object' && value && 'v' in value && typeof value.v === 'number' && value.v > JOURNAL_VERSION) {
    throw new Error(`it has version ${value.v}, from a newer Porthole than this one`);
  }
  const parsed = journalRecord.safeParse(value);
  if (!parsed.success) throw new Error('it is not a record of a Porthole journal');
  return parsed.data;
}

/** Folds records through the charts' pure `transition`, and drops the actions that it returns: no effect is performed. */
export class Replay {
  readonly #histories = new Map<string, History>();
  readonly #migrations = new Map<string, EventMigration>();
  #lines = 0;

  /** Takes the next line of a journal file. */
  addLine(line: string): void {
    this.#lines += 1;
    try {
      if (line.trim()) this.add(parseRecord(line.trim()));
    } catch (error) {
      const advice = 'Remove that line, or export the journal again with "porthole journal".';
      throw new PortholeError('INVALID_ARGUMENT', `Cannot replay line ${this.#lines}: ${messageOf(error)}. ${advice}`);
    }
  }

  add(record: JournalRecord): void {
    const [kind = ''] = record.actor.split('.');
    if (!isActorKind(kind)) throw new Error(`there is no chart "${kind}"`);
    const chart: AnyStateMachine = charts[kind];
    const history = this.#histories.get(record.actor);
    const whole = history && !history.incomplete && record.n === history.n + 1 ? history.snapshot : undefined;
    const keep = (snapshot: AnyMachineSnapshot) =>
      this.#histories.set(record.actor, { snapshot, n: record.n, ended: record.type === 'ended', incomplete: false });

    switch (record.type) {
      case 'started':
        this.#migrations.delete(record.actor);
        return void keep(initialTransition(chart, record.input)[0]);
      case 'checkpoint':
      case 'ended':
        return void keep(whole ?? chart.resolveState(migrateState(kind, record.state)));
      case 'event': {
        const migration = this.#migrations.get(record.actor) ?? new EventMigration(kind);
        this.#migrations.set(record.actor, migration);
        const events = migration.migrate(record.event, whole?.matches('persons') === true);
        if (!events.every((event) => isEventOf(kind, event) || event.type.startsWith('xstate.after.')))
          throw new Error(`a ${kind} takes no such event`);
        if (whole) return void keep(events.reduce((snapshot, event) => transition(chart, snapshot, event)[0], whole));
      }
    }
    this.#histories.set(record.actor, { snapshot: history?.snapshot, n: record.n, ended: false, incomplete: true });
  }

  states(): Record<string, ReplayedActor> {
    const entries = [...this.#histories].map(
      ([actor, { snapshot = UNKNOWN, ended, incomplete }]) =>
        [actor, { ...stateOf(snapshot), ended, incomplete }] as const,
    );
    return Object.fromEntries(entries);
  }
}
