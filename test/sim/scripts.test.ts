// Scripted scenarios, each checked by every invariant as well as by its own assertion.
import { describe, expect, test } from 'vitest';
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import { textOf } from '../../protocol/result.ts';
import { play, simulate, type World } from '../../sim/index.ts';

const wait = (ms) => ({ do: 'wait', ms });
const call = (agent, tool, more = {}) => [{ do: 'call', workspace: 'shop', agent, tool, ...more }, wait(500)];
const act = (verb, more = {}) => ({ do: verb, workspace: 'shop', ...more });
const each = (count, actions) => Array.from({ length: count }, (_, n) => actions(`agent${n}`)).flat();

async function outcomeOf(...actions) {
  let world: World;
  const spy = { name: 'Keeps the world', watch: (given) => ((world = given), {}) };
  const { failure, timeline } = await play(actions.flat(), { invariants: [spy] });
  expect(failure?.message).toBeUndefined();
  const pagesOf = (type) => world.facts.filter((fact) => fact.type === type).map(({ page }) => page.id);
  return {
    timeline: timeline.join('\n'),
    answers: world.calls.map(({ answer }) => textOf(answer)),
    opened: pagesOf('page.opened'),
    closed: pagesOf('page.closing'),
  };
}

describe('a session that comes back after its workspace has forgotten it', () => {
  const crowd = each(33, (agent) => [act('connect', { agent }), act('disconnect', { agent })]);
  const forgotten = [act('loseLink', { agent: 'first' }), ...crowd];
  const [page, read] = [call('first', 'navigate'), call('first', 'snapshot')];

  test('works on in its tab, and is told of no loss', async () => {
    const { answers } = await outcomeOf(page, forgotten, read);
    expect(answers.at(-1)).toBe('Did snapshot.');
  });

  test('is told that its tab has closed', async () => {
    const { answers } = await outcomeOf(page, forgotten, act('closeTab'), call('first', 'list_tabs'));
    expect(answers.at(-1)).toContain('your tab has closed');
  });

  test('is told why its browser went meanwhile', async () => {
    const { answers } = await outcomeOf(page, forgotten, act('crashBrowser'), read);
    expect(answers.at(-1)).toMatch(/^BROWSER_RESTARTED[^]*fresh browser, because the last one crashed/);
  });

  test('is not told again of a loss that it knows of', async () => {
    const { answers } = await outcomeOf(page, act('crashBrowser'), read, forgotten, read);
    expect(answers.map((answer) => answer.includes('fresh browser'))).toEqual([false, true, false]);
    expect(answers.at(-1)).toMatch(/^BROWSER_RESTARTED.*crashed/);
  });
});

describe('the tabs of agents that have left', () => {
  const visits = each(6, (agent) => call(agent, 'new_tab'));
  const departures = each(6, (agent) => [act('disconnect', { agent })]);
  const later = call('last', 'new_tab');

  test('are closed beyond three, oldest first', async () => {
    const { opened, closed } = await outcomeOf(visits, departures, later);
    expect(closed).toEqual(opened.slice(0, 3));
  });

  test.each([
    ['the person has used', [act('watch', { viewer: 'left' }), act('touch', { viewer: 'left' })]],
    ['the person has control of', [act('watch', { viewer: 'left' }), act('takeControl', { viewer: 'left' })]],
    ['another agent has named', call('reader', 'snapshot', { tab: 0 })],
  ])('stay open if %s them', async (_, use) => {
    const { opened, closed } = await outcomeOf(visits, use, departures, later);
    expect(closed).toEqual(opened.slice(1, 3));
  });

  test('stay open while their session is durable', async () => {
    const durable = [...call('cli', 'navigate'), act('disconnect', { agent: 'cli' })];
    const { opened, closed } = await outcomeOf(durable, visits, departures, later);
    expect(closed).toEqual(opened.slice(1, 4));
  });
});

describe('a silent bus', () => {
  test.each(['fillDisk', 'stallBus'])('is replaced after %s, and the call runs in the same browser', async (fault) => {
    const { answers, timeline } = await outcomeOf(
      call('first', 'navigate'),
      { do: fault },
      call('first', 'click'),
      wait(6_000),
    );
    expect(answers).toEqual(['Did navigate.', 'Did click.']);
    expect(timeline.match(/bus is replaced/g)).toHaveLength(1);
  });

  test('is replaced under a call that has been running for a while', async () => {
    const slow = call('first', 'wait_for', { takesMs: 20_000 });
    const { answers } = await outcomeOf(call('first', 'navigate'), slow, wait(5_000), { do: 'stallBus' });
    expect(answers.at(-1)).toBe('Did wait_for.');
  });

  test('leaves a journal that replays to the live states', async () => {
    const { timeline } = await outcomeOf(call('first', 'navigate'), { do: 'fillDisk' }, call('first', 'click'), {
      do: 'auditJournal',
    });
    expect(timeline).toContain('bus is replaced');
  });
});

describe("the person's own browser", () => {
  const mine = { workspace: OWN_BROWSER, agent: 'first' };
  const run = [{ do: 'task', change: 'start', ...mine, mode: 'ask', moves: ['read'] }, wait(1_000)];

  test('is let go of when its run ends', async () => {
    expect((await outcomeOf(run)).timeline).toMatch(/^ +0\.\d+ +browser \w+ is destroyed/m);
  });

  test('is let go of when its run loses its tab during a step', async () => {
    const slow = [{ ...run[0], takesMs: 5_000 }, wait(1_000), { do: 'closeTab', workspace: OWN_BROWSER }];
    expect((await outcomeOf(slow)).timeline).toMatch(/^ +1\.000 +browser \w+ is destroyed/m);
  });

  test('is kept after a run while an agent has a tab there', async () => {
    expect((await outcomeOf(call('first', 'snapshot', mine), run)).timeline).toMatch(
      /^ +300\.\d+ +browser \w+ is destroyed/m,
    );
  });
});

test.each([
  [{ do: 'crashBrowsr' }, /action 2 .* "do" cannot be "crashBrowsr". Did you mean "crashBrowser"/],
  [act('call', { agent: 'first', tool: 'clik' }), /"tool" cannot be "clik". Did you mean "click"/],
  [act('call', { agnet: 'first', tool: 'click' }), /no field "agnet". Did you mean "agent"/],
  [{ do: 'fleet', member: 'north', change: 'drian' }, /Did you mean "drain"/],
  [{ do: 'spoilBoot', fault: 'fail' }, /Did you mean "fails"/],
  [{ do: 'wait', ms: '5s' }, /"ms" is wrong/],
  ['wait', /not an object/],
])('a script with %j is refused', async (action, error) => {
  await expect(play([wait(1), action])).rejects.toThrow(error);
});

test.each([
  [{ invariant: [] }, /"invariant" is not an option. Did you mean "invariants"/],
  [{ timings: { suspendMS: 1 } }, /Did you mean "suspendMs"/],
  [{ timings: { suspendMs: '2s' } }, /suspendMs cannot be 2s/],
  [{ patches: { pannel: (chart) => chart } }, /Did you mean "panel"/],
  [{ invariants: [{ name: 'Mine', watch: () => ({ onfact() {} }) }] }, /"Mine": .* Did you mean "onFact"/],
])('the options %j are refused', async (options, error) => {
  await expect(play([wait(1)], options)).rejects.toThrow(error);
  await expect(simulate({ seed: 1, runs: 1, ...options })).rejects.toThrow(error);
});

test('a pick that waited for the person names its tab, when the closing of that tab is what frees them', async () => {
  const { answers } = await outcomeOf(
    call('first', 'navigate'),
    act('watch', { viewer: 'left' }),
    act('focus', { agent: 'first' }),
    call('second', 'new_tab'),
    act('touch', { viewer: 'left', tab: 0, inField: true }),
    call('first', 'pick_element'),
    act('closeTab', { tab: 0 }),
  );
  expect(answers.at(-1)).toMatch(/^PICK_CANCELLED: The tab went before the person clicked/);
});

test('a session is told of its latest loss, though the journal ends at an earlier one', async () => {
  const { answers } = await outcomeOf(
    call('first', 'navigate'),
    act('crashBrowser'),
    call('first', 'click'),
    [{ do: 'fillDisk' }, { do: 'killHost' }],
    call('first', 'navigate'),
    [{ do: 'freeDisk' }, { do: 'killHost' }],
    call('first', 'click'),
  );
  expect(answers.at(-1)).toMatch(/^BROWSER_RESTARTED[^]*host[^]*fresh browser/);
});

test('choosing a session shows its current tab, when the tab of its handoff has closed', async () => {
  const { opened } = await outcomeOf(
    call('first', 'navigate'),
    [act('focus', { agent: 'first' }), act('watch', { viewer: 'left' })],
    call('second', 'new_tab'),
    call('first', 'handoff'),
    [act('touch', { viewer: 'left' }), act('closeTab', { tab: 0 })],
    call('first', 'navigate'),
    act('focus', { agent: 'first' }),
  );
  expect(opened).toHaveLength(3);
});
