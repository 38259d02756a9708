import { expect, test } from 'vitest';
import { textOf } from '../../../protocol/result.ts';
import { newProject } from '../../support/host.ts';

const MAX_BYTES = 8_000;
const orders = Array.from({ length: 300 }, (_, n) => `注文${n}は北部地域の倉庫から発送されました`);

test("every reply keeps within the agent's maxResultBytes, and offsets skip nothing", async () => {
  const agent = await newProject().agent([], { PORTHOLE_MAX_RESULT_BYTES: String(MAX_BYTES) });
  async function reply(tool, args) {
    const result = await agent.result(tool, args);
    expect([tool, Buffer.byteLength(textOf(result)) <= MAX_BYTES]).toEqual([tool, true]);
    return result.content.map(({ text }) => text);
  }
  const links = orders.map((order) => `<p><a href="http://localhost/">${order}</a>`).join('');
  await agent.evaluate(`void (document.body.innerHTML = ${JSON.stringify(links)})`);

  for (const tool of ['snapshot', 'get_text', 'get_html', 'get_links']) {
    let whole = '';
    for (let offset = 0; offset >= 0;) {
      const [page, note] = await reply(tool, { offset });
      whole += page;
      offset = Number(/offset=(\d+)/.exec(note)?.[1] ?? -1);
    }
    expect(whole.match(/注文\d+は北部地域の倉庫から発送されました/g)).toEqual(orders);
  }

  const [value, note] = await reply('evaluate', { expression: '[...document.links].map((link) => link.text)' });
  expect([JSON.parse(value)[0], note]).toEqual([orders[0], expect.stringContaining('The value was cut')]);
  await agent.evaluate('[...document.links].forEach((link) => console.log(link.text))');
  expect((await reply('console', { limit: 300 })).at(-1)).toMatch(/These are \d+ of 300/);
  const [batch] = await reply('batch', { steps: [{ tool: 'get_text' }, { tool: 'snapshot' }] });
  expect(batch.match(/Cut to fit the batch/g)).toHaveLength(2);
  await agent.evaluate(`console.clear(), console.log('注'.repeat(3_900))`);
  expect((await reply('console', { limit: 1 }))[0]).toMatch(/注\n\[Cut to fit the reply/);
});
