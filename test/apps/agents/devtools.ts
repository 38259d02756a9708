import { CONTENDERS } from '../../support/peers.ts';
import { CENTRE, COMMON_WAYS, extended } from './ways.ts';

/** A node is `uid=1_2 role "name" state`. Plain text has no role. */
const parse = (snapshot) =>
  [...snapshot.matchAll(/^ *uid=(\S+)(?: ([\w-]+))?(?: "(.*?)")?/gm)]
    .map(([, ref, role = 'text', name = '']) => ({ role, name, ref }))
    .filter(({ role }) => !['RootWebArea', 'InlineTextBox', 'ignored'].includes(role));

/** Its tools take no CSS, so an element without a uid is clicked at its centre. */
function connect(callTool) {
  const tool = async (name, input?) => (await callTool(name, { pageId: 1, ...input })).reply;
  const evaluate = async (expression) =>
    JSON.parse(/^```json\n(.*)\n```/m.exec(await tool('evaluate_script', { function: `() => ${expression}` }))[1]);
  const click = (uid, options?) =>
    uid.x ? tool('click_at', { ...uid, ...options }) : tool('click', { uid, ...options });
  return {
    goto: (url) => tool('navigate_page', { type: 'url', url }),
    snapshot: () => tool('take_snapshot'),
    // The usual snapshot drops some nodes, such as the options of a custom list.
    nodes: async () => parse(await tool('take_snapshot', { verbose: true })),
    locate: ({ css }) => evaluate(`(${CENTRE})(document.querySelector(${JSON.stringify(css)}))`),
    logs: async () => `${await tool('list_console_messages')}\n${await tool('list_network_requests')}`,
    waitFor: (text) => tool('wait_for', { text: [text], timeout: 20_000 }),
    evaluate,
    press: (key) => tool('press_key', { key }),
    type: (text) => tool('type_text', { text }),
    click,
    doubleClick: (uid) => click(uid, { dblClick: true }),
    hover: (uid) => tool('hover', { uid }),
    fill: (uid, value) => tool('fill', { uid, value }),
    async select(uid, values) {
      for (const value of values) await tool('fill', { uid, value });
      return '';
    },
    drag: (from_uid, to_uid) => tool('drag', { from_uid, to_uid }),
    // There is no tool that scrolls, so this pages down.
    async scroll(uid, pixels) {
      await click(uid);
      const top = async () =>
        JSON.parse(
          /^```json\n(.*)\n```/m.exec(
            await tool('evaluate_script', { function: '(element) => element.scrollTop', args: [uid] }),
          )[1],
        );
      for (let page = 0; page < 100 && (await top()) < pixels - 200; page += 1)
        await tool('press_key', { key: 'PageDown' });
      return '';
    },
  };
}

export const devtools = {
  name: 'DevTools MCP',
  contender: extended(CONTENDERS['DevTools MCP'], ({ args, env }) => ({
    args: [...args, '--experimentalVision'],
    env,
  })),
  connect,
  ways: COMMON_WAYS,
};
