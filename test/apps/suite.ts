// Runs every flow on Porthole, which must pass it. With APPS_PEERS set, the peers run it too, and a table is printed.
// With APPS_EXPORTED set, the test that each flow exports is checked too.
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { agentBrowser } from './agents/agent-browser.ts';
import { agentOf, startSession, verbsOf } from './agents/agent.ts';
import { devtools } from './agents/devtools.ts';
import { playwright } from './agents/playwright.ts';
import { porthole } from './agents/porthole.ts';
import { FIRST_WAY } from './agents/ways.ts';
import { checkExported, exportedTest } from './exported.ts';
import { COMPONENTS } from './flows/components.ts';
import { EDITORS } from './flows/editors.ts';
import { eventually } from './flows/flow.ts';
import { GRIDS } from './flows/grids.ts';
import { SERVERS } from './flows/servers.ts';
import { PROJECTS, startProject } from './servers/projects.mjs';
import { startWidgets } from './servers/widgets.mjs';

const PEERS = process.env.APPS_PEERS ? [playwright, devtools, agentBrowser] : [];
const IS_EXPORTING = Boolean(process.env.APPS_EXPORTED);
const LOAD_TIMEOUT_MS = 30_000;
const IS_LOADED = `Boolean(window.model ?? (window.RED?.nodes.node('tick') && !$('#red-ui-loading-progress').is(':visible')))`;

const sessions = new Map();
const table = {};

async function closeSession(driver) {
  await sessions.get(driver)?.close();
  sessions.delete(driver);
}

/** Runs a flow once, from a fresh page. An error comes with the calls that led to it. */
async function attempt(driver, app, flow, way?) {
  // Only a dev server's flows depend on what the browser has logged or cached, so the widget pages share one.
  if (app.reset) await closeSession(driver).then(app.reset);
  if (!sessions.has(driver)) sessions.set(driver, await startSession(driver));
  const session = sessions.get(driver);
  const agent = agentOf(session, way);
  await session.tools.goto(app.url);
  await eventually(() => session.tools.evaluate(IS_LOADED), LOAD_TIMEOUT_MS).toBe(true);
  session.transcript.length = 0;
  const error = await flow(agent, app).then(
    () => undefined,
    (thrown) => thrown,
  );
  const calls = session.transcript.map(({ call, reply }) => `> ${call}\n${reply.slice(0, 1200)}`);
  const spec = IS_EXPORTING && !error ? await exportedTest(session) : undefined;
  if (app.reset || IS_EXPORTING) await closeSession(driver);
  return { error, spec, used: agent.used, calls: [...new Set(calls)].join('\n') };
}

/** A peer passes if any way works. Returns the table's cell. */
async function tryPeer(peer, app, flow) {
  const note = (way, { error, calls }) => {
    if (process.env.APPS_VERBOSE) console.log(`${peer.name}, ${way}: ${error.message.slice(0, 400)}\n${calls}\n`);
  };
  const first = await attempt(peer, app, flow, FIRST_WAY);
  if (!first.error) return 'pass';
  note('the first way', first);
  for (const [name, way] of Object.entries(peer.ways)) {
    if (!verbsOf(way).some((verb) => first.used.has(verb))) continue;
    const next = await attempt(peer, app, flow, way);
    if (!next.error) return `pass (${name})`;
    note(name, next);
  }
  return 'FAIL';
}

async function startPage(name) {
  const { url, close } = await startWidgets();
  return { url: `${url}/${name}`, close };
}

describe.each(Object.entries({ ...COMPONENTS, ...GRIDS, ...EDITORS, ...SERVERS }))('%s', (name, flows) => {
  let app;
  beforeAll(async () => {
    app = await (PROJECTS.includes(name) ? startProject(name) : startPage(name));
    return app.close;
  });

  test.each(Object.entries(flows))('%s', async (title, flow) => {
    const { error, calls, spec } = await attempt(porthole, app, flow);
    const row = (table[`${name}: ${title}`] = { [porthole.name]: error ? 'FAIL' : 'pass' });
    // Most of a peer's time goes on timeouts, so they overlap, unless they would share a server's state.
    const cells = await pLimit(app.reset ? 1 : 3).map(PEERS, (peer) => tryPeer(peer, app, flow));
    PEERS.forEach((peer, index) => (row[peer.name] = cells[index]));
    if (error) throw new Error(`${error.message.slice(0, 600)}\n${calls}`);
    if (spec) await checkExported(spec, app);
  });
});

afterAll(async () => {
  for (const driver of sessions.keys()) await closeSession(driver);
  if (PEERS.length === 0) return;
  const rows = Object.values(table);
  const total = ({ name }) => [name, `${rows.filter((row) => row[name]?.startsWith('pass')).length} of ${rows.length}`];
  console.table({ ...table, passed: Object.fromEntries([porthole, ...PEERS].map(total)) });
});
