import fc from 'fast-check';
import type { Timings } from '../../protocol/timings.ts';
import type { Action } from '../world/actions.ts';
import { MOVES, type Move } from '../fakes/model.ts';

const MAX_PHRASES = 8;

/** Random scenarios of delegated tasks. `others` generates the actions that are interleaved with them. */
export function taskScenarios(timings: Timings, others: fc.Arbitrary<Action>): fc.Arbitrary<Action[]> {
  const { runMs, modelMs, questionMs, backoffMs } = timings;
  const choices = fc.record({
    agent: fc.constantFrom('first', 'first', 'second'),
    mode: fc.constantFrom('act', 'act', 'ask', 'extract'),
    moves: fc.array(fc.constantFrom('click', 'click', 'both', ...MOVES), { maxLength: 4 }),
    answer: fc.constantFrom('once', 'once', 'deny', 'always'),
    by: fc.constantFrom('person', 'agent'),
    takesMs: fc.constantFrom(10, 900, 4_000),
    other: others,
    coin: fc.boolean(),
    choice: fc.nat(2 ** 20),
  });
  const phrase = choices.map(({ agent, mode, moves, answer, by, takesMs, other, coin, choice }) => {
    const who = { do: 'task', workspace: 'shop', agent } as const;
    const wait = (ms: number): Action => ({ do: 'wait', ms });
    const start = (as: typeof mode, moves: Move[], takesMs = 10): Action[] => [
      { do: 'call', workspace: 'shop', agent, tool: 'navigate' },
      wait(500),
      { ...who, change: 'start', mode: as, moves, takesMs },
      wait(100),
    ];
    const times = (count: number, move: Move) => Array.from({ length: count }, () => move);
    const answered: Action[] = [{ ...who, change: 'answer', answer, by }, wait(100)];
    const stopped: Action[] = [{ ...who, change: 'stop', by }, wait(takesMs)];
    const viewer = { workspace: 'shop', viewer: 'left' };
    const taken: Action[] = [
      { do: 'watch', ...viewer },
      { do: 'takeControl', ...viewer },
    ];
    const takenUnseen: Action[] = [{ do: 'focus', workspace: 'shop', agent: null }, ...taken];
    const handBack: Action = { do: 'handBack', workspace: 'shop' };
    const all: Action[][] = [
      [...start('ask', ['read', 'read'], 900), ...taken, wait(takesMs), handBack, wait(100)],
      [...start('ask', ['read', 'read'], 900), ...taken, wait(questionMs + 1_000), handBack],
      [...start('ask', ['ask', 'read']), ...taken, handBack, ...answered],
      [...start(mode, moves, takesMs), other, ...answered, ...stopped],
      [...start(mode, ['both', 'click'], takesMs), wait(takesMs), ...answered, other, wait(takesMs)],
      [...start('act', ['ask', 'click']), ...answered, ...answered],
      [...start('ask', ['read', 'read'], 4_000), { ...who, change: 'start', mode, moves }, wait(100), ...stopped],
      [...start('ask', ['ask']), wait(questionMs)],
      [...start('ask', ['read', 'ask'], 0.6 * runMs), wait(0.6 * runMs + questionMs)],
      [...start('ask', ['read', 'read'], 0.8 * runMs), wait(0.7 * runMs), ...takenUnseen, wait(runMs)],
      [...start('ask', ['ask', 'read', 'read'], 0.4 * runMs), wait(0.9 * questionMs), ...answered, wait(runMs)],
      [...start('ask', ['read', 'read'], 900), { do: 'closeTab', workspace: 'shop' }, wait(100)],
      [...start('ask', ['busy', 'busy', 'busy', 'read', 'busy', 'busy', 'read']), wait(16 * backoffMs)],
      [...start('ask', ['silent']), ...stopped],
      [...start('ask', ['silent']), wait(modelMs)],
      [...start('ask', times(4, 'read'), Math.ceil(runMs / 3)), wait(runMs)],
      [...start('ask', times(5, 'busy')), wait(16 * backoffMs)],
      [...start('extract', times(3, 'misfit')), ...start('ask', [coin ? 'flood' : 'fail'])],
      [...start('act', ['ask']), { do: coin ? 'closeTab' : 'crashBrowser', workspace: 'shop' }, ...stopped],
      [...start(mode, ['read', 'click'], takesMs), { do: coin ? 'stopHost' : 'killHost' }],
    ];
    return all[choice % all.length] ?? [];
  });
  return fc.array(phrase, { maxLength: MAX_PHRASES, size: 'max' }).map((phrases) => phrases.flat());
}
