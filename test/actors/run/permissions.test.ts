import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { newProject } from '../../support/host.ts';
import { abortRuns, actAnswering, calls, scriptedModel } from '../../support/model.ts';
import { sharedSetUp } from '../../support/clean-up.ts';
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

const click = (selector) => calls('click', { selector });

let site, model, project, agent;

/** What the page's scripts and forms have done, by the requests that they made. */
const did = () => site.requests.flatMap((line) => /\/did\/(\w+)/.exec(line)?.[1] ?? []);

/** Runs these tool calls in `act` mode, and gives these answers to the run's questions. */
function act(steps, answers = []) {
  model.play(...steps, 'Done.');
  return actAnswering(agent, ...answers);
}

sharedSetUp(async () => {
  [site, model] = await Promise.all([serve(pages), scriptedModel()]);
});
beforeEach(() => void (site.requests.length = 0));
afterEach(() => abortRuns(agent));

describe('in a disposable browser', () => {
  let firstTab;
  sharedSetUp(async () => {
    project = newProject(model.env);
    agent = await project.agent(['--tools', 'all']);
    writeFileSync(join(project.folder, 'note.txt'), 'hello');
    await agent.goto(site.url);
    [{ id: firstTab }] = await agent.json('list_tabs');
  });
  // The focus decides which frame gets a key, and is the only state of the page that these tests depend on.
  beforeEach(() => agent.evaluate('document.activeElement.blur()'));

  /** Tool calls that need a permission, with the question that each leads to. `{other}` is the other origin. */
  const ACTIONS = [
    ['click', { selector: '#pay' }, 'click on {site}.*"Pay"'],
    ['fill', { selector: '#name', value: 'Ada' }, 'type on {site}'],
    ['press_key', { key: 'Enter' }, 'type on {site}'],
    ['navigate', { url: '{other}/did/go' }, 'open pages of {other}'],
    ['new_tab', { url: '{other}/did/go' }, 'open pages of {other}'],
    ['evaluate', { expression: 'pay.click()' }, 'scripts'],
    ['upload', { selector: '#file', paths: ['note.txt'] }, 'upload'],
    ['downloads', {}, 'download'],
  ];
  const withOrigins = (text) => text.replace('{site}', site.url).replace('{other}', site.other);
  const stepOf = ([tool, args]) => calls(tool, withOrigins(JSON.stringify(args)));

  async function runInAskMode(...steps) {
    model.play(...steps, 'Read.');
    return (await agent.json('run', { task: 'Read' })).steps.map(({ outcome }) => outcome);
  }

  describe('a run in ask mode', () => {
    test('may scroll', async () => {
      expect(await runInAskMode(calls('scroll', { direction: 'down' }))).toEqual(['done']);
    });

    test('is not offered the tools that act', async () => {
      await runInAskMode();
      expect(model.requests[0].tools.map((tool) => tool.function.name)).not.toContain('browser_click');
    });

    test('is refused every action, without a question', async () => {
      expect(await runInAskMode(...ACTIONS.map(stepOf))).toEqual(ACTIONS.map(() => 'refused'));
      expect(did()).toEqual([]);
    });
  });

  test.each([
    ['batch calls', () => calls('batch', { steps: [{ tool: 'click', args: { selector: '#pay' } }] })],
    ['close the browser', () => calls('window', { action: 'close' })],
    ['write a file', () => calls('screenshot', { path: 'shot.png' })],
    ['open a data: URL', () => calls('navigate', { url: 'data:text/html,<script>1</script>' })],
    ['close the tab that it began on', () => calls('close_tab', { id: firstTab })],
  ])('no run may %s, in either mode', async (_, step) => {
    expect(await runInAskMode(step())).toEqual(['refused']);
    expect(await act([step()])).toMatchObject({ status: 'completed', outcomes: ['refused'] });
    expect([did(), existsSync(join(project.folder, 'shot.png'))]).toEqual([[], false]);
  });

  describe('a run in act mode', () => {
    test.each(ACTIONS)('asks before %s, and does nothing if it is denied', async (tool, args, question) => {
      const { asked, outcomes } = await act([stepOf([tool, args])], ['deny']);
      expect(asked[0]).toMatch(new RegExp(withOrigins(question)));
      expect([outcomes, did()]).toEqual([['refused'], []]);
    });

    test('asks once for each capability, and not again for one that was denied', async () => {
      const run = await act(ACTIONS.map(stepOf), Array(6).fill('deny'));
      expect(run).toMatchObject({ status: 'completed', outcomes: ACTIONS.map(() => 'refused') });
    });

    test.each([
      ['a selector', click('#wire')],
      ['coordinates', calls('click', { x: 150, y: 275 })],
    ])("cannot use the page's grant to click in a cross-origin frame, by %s", async (_, step) => {
      const { asked, outcomes } = await act([click('#pay'), step], ['once', 'deny']);
      expect(asked[1]).toContain(`click on ${site.other}? First: button "Wire"`);
      expect([outcomes, did()]).toEqual([['done', 'refused'], ['pay']]);
    });

    test('stops typing when the page moves the focus into a cross-origin frame', async () => {
      const { outcomes } = await act([calls('type', { selector: '#slippery', text: 'abc' })], ['once']);
      expect(model.results()[0]).toMatch(/stopped part way/);
      expect([outcomes, did()]).toEqual([['refused'], []]);
    });

    test('asks again for each form submission', async () => {
      const { asked, outcomes } = await act([click('#send b'), click('#label')], ['once', 'once', 'deny']);
      expect(asked.join('\n')).toMatch(/click on.*\n.*submit a form.*\n.*submit a form/);
      expect([outcomes, did()]).toEqual([['done', 'refused'], ['send']]);
    });

    test.each([
      ['Enter in a field', calls('type', { selector: '#name', text: 'Ada\n' })],
      ['Space on the submit button', calls('press_key', { selector: '#send', key: 'Space' })],
    ])('treats %s as a form submission', async (_, step) => {
      const { asked, outcomes } = await act([step], ['once', 'deny']);
      expect(asked.join('\n')).toMatch(/type on.*\n.*submit a form/);
      expect([outcomes, did()]).toEqual([['refused'], []]);
    });

    test('needs a download grant to click a download link', async () => {
      const { asked, outcomes } = await act([click('#save')], ['once', 'deny']);
      expect(asked[1]).toMatch(/download/);
      expect([outcomes, did()]).toEqual([['refused'], []]);
    });

    test('keeps an "always" grant for later runs, until it is revoked', async () => {
      await act([click('#pay')], ['always']);
      const later = await act([click('#pay')]);
      await project.porthole('grants', 'revoke', site.url);
      expect(later).toMatchObject({ status: 'completed', outcomes: ['done'] });
      expect((await act([click('#pay')], ['deny'])).outcomes).toEqual(['refused']);
    });

    test('cannot read a tab that it did not open', async () => {
      const theirs = /tab (\w+)/.exec(await agent.call('new_tab'))[1];
      onTestFinished(() => agent.call('close_tab', { id: theirs }));
      await agent.call('activate_tab', { id: firstTab });
      expect((await act([calls('get_text', { tab: theirs })])).outcomes).toEqual(['failed']);
    });

    test("works in a tab that it opens, without changing the agent's current tab", async () => {
      const { outcomes } = await act([calls('new_tab', { url: `${site.other}/new` }), calls('get_text')], ['once']);
      expect([outcomes, model.results()[1]]).toEqual([['done', 'done'], 'Done']);
      expect((await agent.json('list_tabs')).find(({ active }) => active).id).toBe(firstTab);
    });
  });
});

describe('in a signed-in browser', () => {
  /** The MCP elicitation forms that the client was sent, and how it replies to them. */
  let forms, reply;
  sharedSetUp(async () => {
    project = newProject(model.env);
    await project.porthole('config', 'set', 'keepSignedIn', 'true', '--workspace', '--yes');
    agent = await project.agent(['--tools', 'all'], {}, async ({ params }) => forms.push(params) && reply);
    await agent.goto(site.url);
  });
  beforeEach(() => void ([forms, reply] = [[], { action: 'accept', content: {} }]));

  test('a form that the client accepts without a choice permits nothing', async () => {
    const { next } = await act([click('#pay')]);
    expect(forms[0].message).toContain(site.url);
    expect([next, did()]).toEqual([expect.stringMatching(/Only the person/), []]);
  });

  test.each([
    [{ action: 'decline' }, 'refused'],
    [{ action: 'accept', content: { answer: 'once' } }, 'done'],
  ])("after the person's reply %j, the step is %s", async (given, outcome) => {
    reply = given;
    expect(await act([click('#pay')])).toMatchObject({ status: 'completed', outcomes: [outcome] });
  });

  test('the agent cannot grant a permission', async () => {
    await expect(act([click('#pay')], ['once'])).rejects.toThrow(/^BLOCKED_BY_POLICY/);
    expect(did()).toEqual([]);
  });

  test('the agent can grant a pending permission once agentApproves is set', async () => {
    const { run_id, clarify_id } = await act([click('#pay')]);
    await project.porthole('config', 'set', 'agentApproves', 'true');
    onTestFinished(() => project.porthole('config', 'set', 'agentApproves', 'false'));
    const { steps } = await agent.json('respond', { run_id, clarify_id, answer: 'once' });
    expect(steps).toMatchObject([{ outcome: 'done' }]);
  });
});
