// The same work on Porthole and its peers. They take turns, each from a cold start, and a figure is the median of all rounds.
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { installApps } from '../apps/install.mjs';
import { bundle, PAGES as WIDGETS, startWidgets } from '../apps/servers/widgets.mjs';
import { median, memoryMiB, rounded, timed } from '../support/measure.ts';
import { CONTENDERS, startContender } from '../support/peers.ts';
import { isAlive } from '../support/processes.ts';
import { serve } from '../support/site.ts';

const [ROUNDS, REPEATS] = [5, 5];

/** Time for a widget to draw itself, so that every server reads the same page. A model takes longer to make its next call. */
const RENDER_MS = 500;

const many = (count, render) => Array.from({ length: count }, (_, n) => render(n)).join('');
const NAV = `<nav>${many(12, (n) => `<a href="/section/${n}">Section ${n}</a> `)}</nav>`;
const order = (n) =>
  `<tr><td><a href="/order/${n}">#${1000 + n}</a><td>Customer ${n}<td>${n * 7}.50 EUR<td><button>Refund ${n}</button>`;
const PAGES = {
  '/form': `<title>Sign up</title>${NAV}<main><h1>Sign up</h1><form id="form">
    <label>Name <input name="name"></label> <label>Email <input name="email"></label>
    <label>Company <input name="company"></label> <button>Create account</button></form>
    <button onclick="count.textContent = ++window.clicks">Count</button> <output id="count"></output><p id="done"></p></main>
    <script>window.clicks = 0; form.onsubmit = async (event) => {
      event.preventDefault(); done.textContent = await (await fetch('/join')).text(); };</script>`,
  '/join': (_, response) => response.end('Welcome aboard'),
  '/orders': `<title>Orders</title>${NAV}<h1>Orders</h1><table><tr><th>Order<th>Customer<th>Total<th>Action${many(200, order)}</table>`,
};

const livingPids = () => readdirSync('/proc').map(Number).filter(isAlive);

async function readWidgets({ run }, widgets, record) {
  let [time, bytes] = [0, 0];
  for (const page of WIDGETS) {
    await run('goto', `${widgets.url}/${page}`);
    await sleep(RENDER_MS);
    time += await timed(async () => (bytes += Buffer.byteLength(await run('snapshot'))));
  }
  record(`first snapshots of ${WIDGETS.length} widget pages (ms)`, time);
  record(`first snapshots of ${WIDGETS.length} widget pages (bytes)`, bytes);
}

async function playRound(contender, { url }, widgets, record) {
  const once = async (work, run) => record(`${work} (ms)`, await timed(run));
  const repeat = async (work, run) => {
    for (let n = 0; n < REPEATS; n += 1) await once(work, () => run(n));
  };
  const before = new Set(livingPids());
  let agent;
  try {
    await once('launch to first page', async () => {
      agent = await startContender(contender);
      await agent.run('goto', `${url}/form`);
    });
    const { run, ref } = agent;
    await repeat('navigate', (n) => run('goto', `${url}/form?${n}`));
    await repeat('snapshot, form', () => run('snapshot'));
    const counter = await ref('button', 'Count');
    await repeat('click', () => run('click', counter));
    expect(await run('evaluate', 'window.clicks * 1111')).toContain(String(REPEATS * 1111));
    const email = await ref('textbox', 'Email');
    await repeat('fill', (n) => run('fill', email, `user${n}@example.test`));
    await repeat('evaluate', (n) => run('evaluate', `${n} + 1`));
    await repeat('screenshot', () => run('screenshot'));
    record('memory, one page (MiB)', memoryMiB(livingPids().filter((pid) => !before.has(pid))));

    await once('sign-up flow', async () => {
      await run('goto', `${url}/form`);
      for (const field of ['Name', 'Email', 'Company']) await run('fill', await ref('textbox', field), 'Lighthouse');
      await run('click', await ref('button', 'Create account'));
      await run('waitFor', 'Welcome aboard');
    });

    if (contender.batch) {
      const steps = [
        ['goto', `${url}/form`],
        ...['Name', 'Email', 'Company'].map((field) => ['fill', `textbox "${field}"`, 'Lighthouse']),
        ['click', 'button "Create account"'],
        ['waitFor', 'Welcome aboard'],
      ];
      await once('sign-up flow, one batch by name', () =>
        run(
          'batch',
          steps.map(([verb, ...values]) => contender[verb](...values)),
        ),
      );
    }

    let orders;
    await run('goto', `${url}/orders`);
    await once('snapshot, 200 rows', async () => (orders = await run('snapshot')));
    for (const fact of ['#1199', 'Customer 199', '1393.50 EUR', 'Refund 199']) expect(orders).toContain(fact);
    record('snapshot, 200 rows (bytes)', Buffer.byteLength(orders));
    await readWidgets(agent, widgets, record);
    record('tool list (bytes)', JSON.stringify(await agent.client.listTools()).length);
  } finally {
    await agent?.close();
  }
}

test('beside Playwright MCP, Chrome DevTools MCP and agent-browser', async () => {
  const site = await serve(PAGES);
  installApps();
  for (const page of WIDGETS) await bundle(page);
  const widgets = await startWidgets();
  onTestFinished(widgets.close);
  for (const contender of Object.values(CONTENDERS)) contender.script();
  const samples = {};
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [name, contender] of Object.entries(CONTENDERS)) {
      await playRound(contender, site, widgets, (work, value) => ((samples[work] ??= {})[name] ??= []).push(value));
    }
  }

  const rows = Object.entries(samples).map(([work, byName]) => {
    const [ours, ...theirs] = Object.values(byName).map(median);
    const medians = Object.entries(byName).map(([name, values]) => [name, rounded(median(values))]);
    const ratio = theirs.length ? { 'ours / best': rounded(ours / Math.min(...theirs), 2) } : {};
    return [work, { ...Object.fromEntries(medians), ...ratio }];
  });
  console.table(Object.fromEntries(rows));
});
