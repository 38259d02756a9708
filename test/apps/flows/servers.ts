// Whole programs: dev servers with planted faults, and Node-RED's editor.
import { expect } from 'vitest';
import { button, eventually, expectModel } from './flow.ts';

const COMPILE_TIMEOUT_MS = 20_000;

/** A count of errors, in a reply or on a dev server's badge, is enough to send an agent to the logs. */
const orErrorCount = (pattern) => new RegExp(`${pattern.source}|\\b[1-9]\\d* (error|issue)s?\\b`);

/** `file` has the page's `heading`. Each fault has its `trigger`, and the `cause` that an agent must find. */
const devServer = ({ file, heading, syntaxError, uncaught, slow }) => ({
  async 'keep working across a hot edit'(agent, app) {
    await agent.click(button('Add one'));
    app.edit(file, heading, 'Edited');
    await agent.waitFor('Edited');
    await agent.click(button('Add one'));
    await expectModel(agent, { count: 2 });
  },
  async 'read the overlay of a build error'(agent, app) {
    app.edit(file, ...syntaxError.edit);
    await eventually(agent.snapshot, COMPILE_TIMEOUT_MS).toMatch(syntaxError.cause);
  },
  async 'hear of an uncaught error unasked'(agent) {
    const heard = agent.listen();
    await agent.click(uncaught.trigger);
    await eventually(() => agent.snapshot().then(heard)).toMatch(orErrorCount(uncaught.cause));
  },
  async 'find an uncaught error in the logs'(agent) {
    await agent.click(uncaught.trigger);
    await eventually(agent.logs).toMatch(uncaught.cause);
  },
  async 'hear of a slow failure unasked'(agent, app) {
    const heard = agent.listen();
    await agent.click(slow.trigger);
    await eventually(app.output, COMPILE_TIMEOUT_MS).toMatch(slow.cause);
    await eventually(() => agent.snapshot().then(heard)).toMatch(orErrorCount(slow.cause));
  },
  async 'find a slow failure in the logs'(agent, app) {
    await agent.click(slow.trigger);
    await eventually(app.output, COMPILE_TIMEOUT_MS).toMatch(slow.cause);
    await eventually(agent.logs).toMatch(/POST.*\b500\b/);
  },
});

export const SERVERS = {
  next: devServer({
    file: 'app/basket.jsx',
    heading: 'In the basket',
    syntaxError: { edit: ['useState(0)', 'useState(0'], cause: /Build Error[^]*basket\.jsx/ },
    uncaught: { trigger: button('Apply coupon'), cause: /reading 'discount'/ },
    slow: { trigger: button('Pay'), cause: /PAYMENT_KEY is missing/ },
  }),

  vite: devServer({
    file: 'src/Notes.vue',
    heading: 'Written',
    syntaxError: { edit: ['</h1>', ''], cause: /missing end tag[^]*Notes\.vue/ },
    uncaught: { trigger: button('Archive'), cause: /reading 'notes'/ },
    slow: { trigger: button('Save'), cause: /database is locked/ },
  }),

  'node-red': {
    async 'see the palette and the flow in one snapshot'(agent) {
      const snapshot = await agent.snapshot();
      for (const name of ['inject', 'function', 'http request', 'Tick', 'Deploy']) expect(snapshot).toContain(name);
      expect(snapshot.length).toBeLessThan(20_000);
    },
    async 'add a node, wire it and deploy'(agent, app) {
      await agent.drag({ name: 'debug', css: '[data-palette-type=debug]' }, { css: '#red-ui-workspace-chart' });
      await agent.drag({ css: '#tick .red-ui-flow-port-output' }, { css: '.red-ui-flow-port-input' });
      await agent.click({ role: 'link', name: 'Deploy' });
      await eventually(async () => {
        const nodes = await (await fetch(`${app.url}/flows`)).json();
        const wired = nodes.find(({ id }) => id === 'tick').wires.flat();
        return nodes.filter(({ id }) => wired.includes(id)).map(({ type }) => type);
      }).toEqual(['debug']);
    },
  },
};
