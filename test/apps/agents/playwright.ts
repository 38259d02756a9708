import { CONTENDERS } from '../../support/peers.ts';
import { CENTRE, COMMON_WAYS, dragWithMouse, extended } from './ways.ts';

const LINE = /^( *)- '?(\w+)(?: ("(?:[^"\\]|\\.)*"))?((?: \[.*?\])*)'?(?:: (.*))?/gm;
const NAMED_BY_CONTENT = /^(button|link|option|menuitem|treeitem|gridcell|columnheader)$/;

/** The snapshot is YAML: `- role "name" [ref=e1]: text`. A name that the children repeat is left out. */
function parse(snapshot) {
  const nodes = [...snapshot.matchAll(LINE)].map(([, indent, role, name, states, text = '']) => ({
    depth: indent.length,
    role,
    name: name ? JSON.parse(name) : text,
    ref: /\[ref=(\w+)\]/.exec(states)?.[1],
  }));
  return nodes.map((node, index) => {
    if (node.name || !NAMED_BY_CONTENT.test(node.role)) return node;
    const end = nodes.findIndex((other, at) => at > index && other.depth <= node.depth);
    const inside = nodes.slice(index + 1, end < 0 ? undefined : end);
    return { ...node, name: inside.map(({ name }) => name).join(' ') };
  });
}

function connect(callTool) {
  const tool = async (name, input?) => (await callTool(`browser_${name}`, input)).reply;
  const resultOf = async (input) => JSON.parse(/^### Result\n(.*?)^###/ms.exec(await tool('evaluate', input))[1]);
  const withPage = (code) => tool('run_code_unsafe', { code: `async (page) => { ${code} }` });
  const centreOf = (target) => resultOf({ target, function: CENTRE });
  return {
    goto: (url) => tool('navigate', { url }),
    snapshot: () => tool('snapshot'),
    nodes: async () => parse(await tool('snapshot')),
    locate: ({ css }) => css,
    locateByText: (text) => `text=${JSON.stringify(text)} >> visible=true >> nth=-1`,
    logs: async () => `${await tool('console_messages')}\n${await tool('network_requests')}`,
    waitFor: (text) => tool('wait_for', { text }),
    evaluate: (expression) => resultOf({ function: `() => ${expression}` }),
    press: (key) => tool('press_key', { key }),
    type: (text) => withPage(`await page.keyboard.type(${JSON.stringify(text)});`),
    insert: (text) => withPage(`await page.keyboard.insertText(${JSON.stringify(text)});`),
    click: (target) => tool('click', { target }),
    doubleClick: (target) => tool('click', { target, doubleClick: true }),
    hover: (target) => tool('hover', { target }),
    fill: (target, text) => tool('type', { target, text }),
    select: (target, values) => tool('select_option', { target, values }),
    drag: (startTarget, endTarget) => tool('drag', { startTarget, endTarget }),
    centreOf,
    dragBetween: (from, to) =>
      withPage(`await page.mouse.move(${from.x}, ${from.y}); await page.mouse.down();
        await page.mouse.move(${to.x}, ${to.y}, { steps: 10 }); await page.mouse.up();`),
    async scroll(target, deltaY) {
      await tool('hover', { target });
      return tool('mouse_wheel', { deltaX: 0, deltaY });
    },
  };
}

export const playwright = {
  name: 'Playwright MCP',
  contender: extended(CONTENDERS['Playwright MCP'], ({ args }) => ({ args: [...args, '--caps', 'vision'] })),
  connect,
  ways: { ...COMMON_WAYS, 'drag with the mouse': dragWithMouse },
};
