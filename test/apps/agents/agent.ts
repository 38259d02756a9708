// The verbs that flows are written in, over any server's driver.
import { setTimeout as sleep } from 'node:timers/promises';
import { textOf } from '../../../protocol/result.ts';
import { startContender } from '../../support/peers.ts';

/** An element as a snapshot names it. `css` is for one that has no name, and for a peer whose snapshot lacks it. */
export interface Target {
  role?: string;
  name?: string;
  /** What the element shows, where that is not its name. */
  text?: string;
  css?: string;
}

const CALL_TIMEOUT_MS = 30_000;
const FIND_TIMEOUT_MS = 3000;

/** Servers differ in a name's case, and in the icons and punctuation around it. */
const plain = (name = '') => name.toLowerCase().replace(/^\W+|\W+$/g, '');

export const isNamed = (node, name: string) => Boolean(node.ref) && plain(node.name) === plain(name);

function refIn(nodes, { role, name, text = name }: Target) {
  const inRole = nodes.filter((node) => node.ref && node.role === role);
  const match =
    inRole.find((node) => isNamed(node, name)) ??
    // A button or a drop-down may have its value after its label.
    inRole.find((node) => plain(node.name).startsWith(`${plain(name)} `)) ??
    nodes.find((node) => isNamed(node, name)) ??
    nodes.find((node) => isNamed(node, text));
  return match?.ref;
}

/** Starts a server and its browser. `transcript` lists each call with its reply. */
export async function startSession({ contender, connect }) {
  const { client, folder, close } = await startContender(contender);
  const transcript: { call: string; reply: string }[] = [];
  async function callTool(name, input = {}) {
    const result = await client.callTool({ name, arguments: input }, undefined, { timeout: CALL_TIMEOUT_MS });
    const reply = textOf(result);
    transcript.push({ call: `${name} ${JSON.stringify(input)}`, reply });
    if (result.isError) throw new Error(`${name}: ${reply}`);
    return { ...result, reply };
  }
  return { tools: connect(callTool), transcript, folder, close };
}

/** `way` replaces some verbs with another way to do them. Each action returns its reply. */
export function agentOf({ tools, transcript }, way = () => ({})) {
  async function find(target: Target): Promise<string> {
    if (!target.name) return tools.locate(target);
    const deadline = Date.now() + FIND_TIMEOUT_MS;
    do {
      const ref = refIn(await tools.nodes(), target);
      if (ref) return ref;
      await sleep(250);
    } while (Date.now() < deadline);
    if (tools.locateByText) return target.css ? tools.locate(target) : tools.locateByText(target.text ?? target.name);
    throw new Error(`The snapshot has no ref for ${target.role ?? 'text'} "${target.name}".`);
  }

  const verbs = {
    goto: tools.goto,
    snapshot: tools.snapshot,
    text: tools.text ?? tools.snapshot,
    logs: tools.logs,
    waitFor: tools.waitFor,
    press: tools.press,
    /** Types at the focus. */
    type: tools.type,
    click: async (target: Target) => tools.click(await find(target)),
    doubleClick: async (target: Target) => tools.doubleClick(await find(target)),
    hover: async (target: Target) => tools.hover(await find(target)),
    focus: async (target: Target) => tools.click(await find(target)),
    fill: async (target: Target, value: string) => tools.fill(await find(target), value),
    select: async (target: Target, ...values: string[]) => tools.select(await find(target), values),
    drag: async (from: Target, to: Target) => tools.drag(await find(from), await find(to)),
    scroll: async (target: Target, pixels: number) => tools.scroll(await find(target), pixels),
  };
  const replaced = way({ ...verbs, find, tools });
  const used = new Set<string>();
  const noted = Object.entries({ ...verbs, ...replaced }).map(([name, verb]) => [
    name,
    (...args) => (used.add(name), verb(...args)),
  ]);
  return {
    ...(Object.fromEntries(noted) as typeof verbs),
    /** The names of the verbs that have been called. */
    used,
    /** The app's own state, by which a flow is judged. */
    model: () => tools.evaluate('window.model()'),
    /** Returns a function that returns every reply from now on. */
    listen() {
      const start = transcript.length;
      return () =>
        transcript
          .slice(start)
          .map(({ reply }) => reply)
          .join('\n');
    },
  };
}

/** The names of the verbs that a way replaces. */
export const verbsOf = (way) => Object.keys(way({}));
