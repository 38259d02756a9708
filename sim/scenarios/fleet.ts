import fc from 'fast-check';
import type { Timings } from '../../protocol/timings.ts';
import type { Action } from '../world/actions.ts';
import { CONNECTION_STATES } from '../fakes/kv-store.ts';

const MAX_PHRASES = 25;

/** Random fleet scenarios. They are separate because hosts that renew every second make long waits slow. */
export function fleetScenarios({ leaseMs, drainMs }: Timings): fc.Arbitrary<Action[]> {
  const choices = fc.record({
    member: fc.constantFrom('north', 'north', 'south', 'south', 'east'),
    other: fc.constantFrom('south', 'north', 'east'),
    workspace: fc.constantFrom('shop', 'shop', 'blog', 'docs'),
    change: fc.constantFrom('start', 'start', 'thaw', 'rest', 'leave', 'freeze', 'kill', 'stop', 'drain'),
    link: fc.constantFrom('whole', ...CONNECTION_STATES),
    ms: fc.constantFrom(20, 0.1 * leaseMs, 0.5 * leaseMs, 0.9 * leaseMs, leaseMs, 1.3 * leaseMs),
    nth: fc.nat(4),
    choice: fc.nat(2 ** 20),
  });
  const phrase = choices.map(({ member, other, workspace, change, link, ms, nth, choice }) => {
    const wait = (ms: number): Action => ({ do: 'wait', ms });
    const ask = (member: string): Action => ({ do: 'fleet', change: 'ask', member, workspace });
    const linked: Action = { do: 'fleet', change: 'link', member, link };
    const changed: Action = { do: 'fleet', change, member };
    const all: Action[][] = [
      [ask(member), wait(ms)],
      [ask(member), ask(other), wait(50)],
      [changed],
      [linked],
      [{ do: 'jump', nth, offsetMs: 0 }],
      [ask(member), wait(50), changed, wait(ms), ask(other), wait(50)],
      [ask(member), wait(50), linked, wait(ms), ask(other), wait(50), { ...linked, link: 'whole' }],
      [
        ask(member),
        wait(50),
        { ...linked, link: 'cut' },
        ask(other),
        wait(1.3 * leaseMs),
        ask(other),
        wait(50),
        { ...linked, link: 'whole' },
        wait(0.5 * leaseMs),
      ],
      [ask(member), wait(50), { do: 'fleet', change: 'drain', member }, wait(nth > 1 ? ms : drainMs + 1.5 * leaseMs)],
      [
        ask(member),
        wait(50),
        { do: 'fleet', change: 'rest', member },
        { do: 'fleet', change: 'drain', member },
        wait(ms),
      ],
    ];
    return all[choice % all.length] ?? [];
  });
  const opening = ['north', 'south'].map((member): Action => ({ do: 'fleet', change: 'start', member }));
  /** One host is cut off until the other has ended its term and taken its workspace. */
  const takeover: Action[] = [
    { do: 'fleet', change: 'ask', member: 'north', workspace: 'shop' },
    { do: 'wait', ms: 50 },
    { do: 'fleet', change: 'link', member: 'north', link: 'cut' },
    { do: 'wait', ms: 1.3 * leaseMs },
    { do: 'fleet', change: 'ask', member: 'south', workspace: 'shop' },
    { do: 'wait', ms: 50 },
    { do: 'fleet', change: 'link', member: 'north', link: 'whole' },
    { do: 'wait', ms: 0.5 * leaseMs },
  ];
  return fc
    .tuple(fc.constantFrom([], [], takeover), fc.array(phrase, { maxLength: MAX_PHRASES, size: 'max' }))
    .map(([first, phrases]) => [...opening, { do: 'wait', ms: 20 }, ...first, ...phrases.flat()]);
}
