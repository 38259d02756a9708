// Porthole gets one way to do each step: the tool that is made for it, on a ref wherever the element has a name.
import { CONTENDERS } from '../../support/peers.ts';

const LINE = /^ *([\w-]+)(?: ("(?:[^"\\]|\\.)*"))? (@e\d+)/gm;

function connect(callTool) {
  const tool = async (name, input?) => (await callTool(`browser_${name}`, input)).reply;
  return {
    goto: (url) => tool('navigate', { url }),
    snapshot: () => tool('snapshot'),
    nodes: async () =>
      [...(await tool('snapshot')).matchAll(LINE)].map(([, role, name = '""', ref]) => ({
        role,
        name: JSON.parse(name),
        ref,
      })),
    locate: ({ css }) => css,
    text: () => tool('get_text'),
    logs: async () => `${await tool('console')}\n${await tool('network')}`,
    waitFor: (text) => tool('wait_for', { text, timeout: 20_000 }),
    evaluate: async (expression) => JSON.parse((await callTool('browser_evaluate', { expression })).content[0].text),
    press: (key) => tool('press_key', { key }),
    type: (text) => tool('type', { text }),
    click: (selector) => tool('click', { selector }),
    doubleClick: (selector) => tool('click', { selector, count: 2 }),
    hover: (selector) => tool('hover', { selector }),
    fill: (selector, value) => tool('fill', { selector, value }),
    select: (selector, values) => tool('select', { selector, values }),
    drag: (from, to) => tool('drag', { from, to }),
    save: (path) => tool('record', { action: 'save', path }),
    scroll: (selector, amount) => tool('scroll', { selector, direction: 'down', amount }),
  };
}

export const porthole = { name: 'Porthole', contender: CONTENDERS.Porthole, connect, ways: {} };
