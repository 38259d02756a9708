import { CONTENDERS } from '../../support/peers.ts';
import { COMMON_WAYS, dragWithMouse, extended } from './ways.ts';

/** A line is `- role "name" [state, ref=e1]`. */
const parse = (snapshot) =>
  [...snapshot.matchAll(/^ *- ([\w-]+)(?: ("(?:[^"\\\n]|\\.)*"))? \[.*?ref=(e\d+)/gm)].map(
    ([, role, name = '""', ref]) => ({
      role,
      name: JSON.parse(name),
      ref: `@${ref}`,
    }),
  );

function connect(callTool) {
  const tool = async (name, input?) => (await callTool(`agent_browser_${name}`, input)).reply;
  const data = async (name, input) => (await callTool(`agent_browser_${name}`, input)).structuredContent.response.data;
  return {
    async goto(url) {
      // Its window is 1280x720, which leaves a smaller viewport than the others have.
      await tool('set_viewport', { width: 1280, height: 720 });
      return tool('open', { url });
    },
    snapshot: () => tool('snapshot', { interactive: false }),
    nodes: async () => parse(await tool('snapshot', { interactive: true })),
    locate: ({ css }) => css,
    locateByText: (text) => `xpath=(//*[not(self::option)][normalize-space(text())=${JSON.stringify(text)}])[last()]`,
    text: async () =>
      `${await tool('get_text', { selector: 'body' })}\n${await tool('snapshot', { interactive: false })}`,
    logs: async () => `${await tool('console')}\n${await tool('errors')}\n${await requests()}`,
    waitFor: (text) => tool('wait_for_text', { text, waitTimeoutMs: 20_000 }),
    evaluate: async (script) => (await data('eval', { script })).result,
    press: (key) => tool('press', { key }),
    type: (text) => tool('keyboard_type', { text }),
    insert: (text) => tool('keyboard_insert_text', { text }),
    click: (selector) => tool('click', { selector }),
    doubleClick: (selector) => tool('dblclick', { selector }),
    hover: (selector) => tool('hover', { selector }),
    fill: (selector, text) => tool('fill', { selector, text }),
    select: (selector, values) => tool('select', { selector, values }),
    drag: (source, target) => tool('drag', { source, target }),
    async centreOf(selector) {
      const { x, y, width, height } = await data('get_box', { selector });
      return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    },
    async dragBetween(from, to) {
      await tool('mouse_move', from);
      await tool('mouse_down');
      await tool('mouse_move', { ...to, steps: 10 });
      return tool('mouse_up');
    },
    scroll: (selector, amount) => tool('scroll', { selector, direction: 'down', amount }),
  };

  async function requests() {
    const list = (await data('network_requests', {})).requests;
    return list.map(({ method, url, status }) => `${method} ${url} ${status}`).join('\n');
  }
}

export const agentBrowser = {
  name: 'agent-browser',
  contender: extended(CONTENDERS['agent-browser'], ({ env }) => ({
    args: ['mcp', '--tools', 'all'],
    env: { ...env, AGENT_BROWSER_DEFAULT_TIMEOUT: '5000' },
  })),
  connect,
  ways: { ...COMMON_WAYS, 'drag with the mouse': dragWithMouse },
};
