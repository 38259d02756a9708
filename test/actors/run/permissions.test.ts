import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newProject } from '../../support/host.ts';
import { actAnswering, calls, scriptedModel } from '../../support/model.ts';
import { serve } from '../../support/site.ts';

const pages = {
  '/': `<button id="pay" onclick="fetch('/did/pay')">Pay</button>
    <form action="/did/send" target="sink" method="post">
      <input id="name" aria-label="Name"><button id="send"><b>Send</b></button>
    </form>
    <label id="label" for="send">Go</label> <a id="save" href="/did/file" download>Save</a> <input type="file" id="file">
    <input id="slippery" aria-label="Slippery" oninput="frames[0].focus()">
    <div style="position: absolute; left: 0; top: 200px; width: 300px; height: 150px; scale: 0.8">
      <iframe src="{{other}}/bank" style="border: 0"></iframe>
    </div>
    <iframe name="sink" hidden></iframe>`,
  '/bank': `<button id="wire" style="position: fixed; inset: 0; width: 100%" onclick="fetch('/did/wire')">Wire</button>
    <script>addEventListener('keydown', () => fetch('/did/key'))</script>`,
  '*': 'Done',
};

test('the gate holds a run to what is granted, by capability and by the frame that is acted on', async () => {
  const [site, model] = await Promise.all([serve(pages), scriptedModel()]);
  const project = newProject(model.env);
  const agent = await project.agent(['--tools', 'all']);
  const did = () => site.requests.flatMap((line) => /\/did\/(\w+)/.exec(line)?.[1] ?? []);
  const click = (selector) => calls('click', { selector });
  writeFileSync(join(project.folder, 'note.txt'), 'hello');
  await agent.goto(site.url);
  const [{ id: first }] = await agent.json('list_tabs');

  const acts = [
    click('#pay'),
    calls('fill', { selector: '#name', value: 'Ada' }),
    calls('press_key', { key: 'Enter' }),
    calls('navigate', { url: `${site.other}/did/go` }),
    calls('new_tab', { url: `${site.other}/did/go` }),
    calls('evaluate', { expression: 'pay.click()' }),
    calls('upload', { selector: '#file', paths: ['note.txt'] }),
    calls('downloads'),
  ];
  const neverForRuns = [
    calls('batch', { steps: [{ tool: 'click', args: { selector: '#pay' } }] }),
    calls('window', { action: 'close' }),
    calls('screenshot', { path: 'shot.png' }),
    calls('navigate', { url: 'data:text/html,<script>1</script>' }),
    calls('close_tab', { id: first }),
  ];

  // Ask mode refuses without asking.
  model.play(calls('scroll', { direction: 'down' }), ...acts, ...neverForRuns, 'Read.');
  const read = await agent.json('run', { task: 'Read' });
  expect(read.steps.map(({ outcome }) => outcome)).toEqual(['done', ...Array(13).fill('refused')]);
  expect(model.requests[0].tools.map((tool) => tool.function.name)).not.toContain('browser_click');

  // Each capability is asked for by itself, and what was denied is not asked for again.
  model.play(...acts, ...neverForRuns, 'Denied.');
  const denied = await actAnswering(agent, ...Array(6).fill('deny'));
  expect(denied.outcomes).toEqual(Array(13).fill('refused'));
  expect(denied.asked.join('\n')).toMatch(
    new RegExp(
      `click on ${site.url}.*"Pay"\n.*type on.*\n.*open pages of ${site.other}.*\n.*scripts.*\n.*upload.*\n.*download`,
    ),
  );
  expect([did(), existsSync(join(project.folder, 'shot.png'))]).toEqual([[], false]);

  // A grant for the page is none for its frame, however the frame is reached.
  const slips = calls('type', { selector: '#slippery', text: 'abc' });
  model.play(click('#pay'), click('#wire'), calls('click', { x: 150, y: 275 }), slips, 'Tried.');
  const framed = await actAnswering(agent, 'once', 'deny', 'once');
  expect(framed.asked[1]).toContain(`click on ${site.other}? First: button "Wire"`);
  expect(framed.outcomes).toEqual(['done', 'refused', 'refused', 'refused']);
  expect(model.results()[3]).toMatch(/stopped part way/);
  expect(did()).toEqual(['pay']);

  // Each sending of a form is confirmed, and a download link needs its own grant.
  const enter = calls('type', { selector: '#name', text: 'Ada\n' });
  const space = calls('press_key', { selector: '#send', key: 'Space' });
  model.play(click('#send b'), click('#label'), enter, space, click('#save'), 'Sent.');
  const sent = await actAnswering(agent, 'always', 'once', 'deny', 'once', 'deny');
  expect(sent.asked.join('\n')).toMatch(/click on.*\n.*submit a form.*\n.*submit a form.*\n.*type on.*\n.*download/);
  expect(sent.outcomes).toEqual(['done', 'refused', 'refused', 'refused', 'refused']);
  expect(did()).toEqual(['pay', 'send']);

  // `always` holds until it is revoked, and a run's tabs are its own.
  const theirs = /tab (\w+)/.exec(await agent.call('new_tab'))[1];
  await agent.call('activate_tab', { id: first });
  model.play(
    click('#pay'),
    calls('get_text', { tab: theirs }),
    calls('new_tab', { url: site.other }),
    calls('get_text'),
    'Paid.',
  );
  expect((await actAnswering(agent, 'once')).outcomes).toEqual(['done', 'failed', 'done', 'done']);
  expect(model.results()[3]).toContain('Pay');
  expect((await agent.json('list_tabs')).find(({ active }) => active).id).toBe(first);
  await project.porthole('grants', 'revoke', site.url);
  model.play(click('#pay'), 'Not paid.');
  expect((await actAnswering(agent, 'deny')).outcomes).toEqual(['refused']);
});

test("in a signed-in browser, only the person's own answer permits", async () => {
  const [site, model] = await Promise.all([serve(pages), scriptedModel()]);
  const project = newProject(model.env);
  await project.porthole('config', 'set', 'keepSignedIn', 'true', '--workspace', '--yes');
  const forms = [];
  let reply = { action: 'accept', content: {} };
  const agent = await project.agent(['--tools', 'all'], {}, async ({ params }) => forms.push(params) && reply);
  await agent.goto(site.url);
  const pay = () => model.play(calls('click', { selector: '#pay' }), 'Done.');

  // A client that accepts a form without filling it in has permitted nothing.
  pay();
  const { run_id, clarify_id, next } = await actAnswering(agent);
  expect([forms[0].message, next]).toEqual([
    expect.stringContaining(site.url),
    expect.stringMatching(/Only the person/),
  ]);
  await expect(agent.call('respond', { run_id, clarify_id, answer: 'once' })).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  expect(site.requests).not.toContain('GET /did/pay');
  await project.porthole('config', 'set', 'agentApproves', 'true');
  expect((await agent.json('respond', { run_id, clarify_id, answer: 'once' })).steps).toMatchObject([
    { outcome: 'done' },
  ]);

  for (const [given, outcome] of [
    [{ action: 'decline' }, 'refused'],
    [{ action: 'accept', content: { answer: 'once' } }, 'done'],
  ]) {
    reply = given;
    pay();
    expect(await actAnswering(agent)).toMatchObject({ status: 'completed', outcomes: [outcome] });
  }
});
