// What an agent tries next when a peer's own tool for a step does not work. All of it is real input.
import { setTimeout as sleep } from 'node:timers/promises';
import { isNamed } from './agent.ts';

/** How long an agent's own turn leaves a list to open or load. */
const TURN_MS = 600;
const [KEYS_PER_LOOK, MAX_LOOKS] = [7, 12];

/** Opens the list, lets `choose` pick each value, and closes a list that stays open. */
const selecting = (choose) => (agent) => ({
  async select(target, ...values) {
    const control = await agent.find(target);
    let reply = await agent.tools.click(control);
    for (const value of values) {
      await sleep(TURN_MS);
      const isClosed = value !== values[0] && !(await agent.snapshot()).includes(value);
      if (isClosed) await agent.tools.click(control).then(() => sleep(TURN_MS));
      reply = await choose(agent, value);
    }
    if (values.length > 1) await agent.press('Escape');
    await sleep(TURN_MS);
    return reply;
  },
});

/** Some lists have invisible stand-ins with the role `option`, so this looks for the text that is drawn. */
async function clickDrawn({ tools }, value) {
  const drawn = (await tools.nodes()).findLast((node) => node.role !== 'option' && isNamed(node, value));
  if (!drawn && !tools.locateByText) throw new Error(`The snapshot has no text "${value}".`);
  return tools.click(drawn?.ref ?? tools.locateByText(value));
}

/** The long lists are in order, so any option shows which way the value lies. */
async function arrowTo(agent, value) {
  const shown = (await agent.tools.nodes()).findLast(({ role }) => role === 'option');
  if (!shown) throw new Error('The snapshot has no options.');
  const key = value.localeCompare(shown.name, 'en', { numeric: true }) > 0 ? 'ArrowDown' : 'ArrowUp';
  for (let look = 0; look < MAX_LOOKS; look += 1) {
    if (new RegExp(`\\b${value}\\b`).test(await agent.snapshot())) return clickDrawn(agent, value);
    for (let press = 0; press < KEYS_PER_LOOK; press += 1) await agent.press(key);
  }
  throw new Error(`${key} did not reach "${value}".`);
}

async function search(agent, value) {
  await agent.type(value);
  await sleep(TURN_MS);
  return agent.press('Enter');
}

async function focusByCss({ find, tools }, target) {
  return tools.click(target.css ? await tools.locate(target) : await find(target));
}

/** A peer's select tool is for native selects, so an agent starts without it. */
export const FIRST_WAY = selecting((agent, name) => agent.click({ role: 'option', name }));

export const COMMON_WAYS = {
  'open, click the text': selecting(clickDrawn),
  'open, search': selecting(search),
  'open, arrow keys': selecting(arrowTo),
  'the select tool': ({ select }) => ({ select }),
  'focus by CSS, select all, insert': (agent) => ({
    focus: (target) => focusByCss(agent, target),
    async fill(target, value) {
      await focusByCss(agent, target);
      await agent.press('Control+a');
      return (agent.tools.insert ?? agent.type)(value);
    },
  }),
  'select all, paste': (agent) => ({
    async fill(target, value) {
      await focusByCss(agent, target);
      await agent.press('Control+a');
      await agent.tools.evaluate(`navigator.clipboard.writeText(${JSON.stringify(value)}).then(() => true)`);
      return agent.press('Control+v');
    },
  }),
};

/** For a peer with mouse tools: `dragBetween` moves in steps, which some widgets need. */
export const dragWithMouse = ({ find, tools }) => ({
  drag: async (from, to) =>
    tools.dragBetween(await tools.centreOf(await find(from)), await tools.centreOf(await find(to))),
});

export const CENTRE = `(element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
}`;

/** A contender whose arguments and variables pass through `change`. */
export const extended = (contender, change) => ({ ...contender, launch: (home) => change(contender.launch(home)) });
