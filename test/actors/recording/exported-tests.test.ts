// Records flows through a real host, and runs what they export under the real Playwright runner.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { newProject } from '../../support/host.ts';
import { impatient, runSpecs } from '../../support/playwright-test.ts';
import { serve } from '../../support/site.ts';

const PASSWORD = 'rope-ladder-88';
const HOSTILE = `O'Hara "*/ \${process.exit(1)} \\ \`</script>`;

let orders = 1000;
const pagesOf = ({ isBroken = false } = {}) => ({
  '/': `<form id="form"><label>Name <input name="who"></label><label>Password <input name="key" type="password"></label>
    <label>Plan <select name="plan"><option>Free<option>Team</select></label>
    <input id="terms" type="checkbox" hidden><label for="terms">I agree</label><button>Join</button></form><p role="status" id="out"></p>
    <script>form.onsubmit = async (event) => { event.preventDefault();
      out.textContent = await (await fetch('/join', { method: 'POST', body: new URLSearchParams(new FormData(form)) })).text();
      history.pushState(0, '', '/welcome/' + crypto.randomUUID()); };</script>`,
  '/join': async (request, response) => {
    const form = new URLSearchParams((await request.toArray()).join(''));
    const greeting =
      form.get('key') === PASSWORD && !isBroken ? `Welcome, ${form.get('who')}, to ${form.get('plan')}` : 'Hello';
    response.end(`${greeting}. Order #${(orders += 1)}, at ${new Date().toISOString()}`);
  },
  '/desk': `<table>${[17, 18].map((n) => `<tr><td>Order ${n}<td><button onclick="if (confirm('Sure?')) this.closest('tr').remove()">Refund</button>`).join('')}</table>
    <iframe title="Notes" src="{{other}}/notes"></iframe><a href="/help" target="_blank">Help</a>
    <button onclick="file.click()">Attach</button><input id="file" type="file" hidden onchange="shown.value = files[0].name"><output id="shown"></output>
    <p draggable="true" id="card">Card</p><section aria-label="Done" ondragover="return false" ondrop="this.append(card)">Drop here</section>`,
  '/notes': `<input placeholder="Note" onkeydown="if (event.key === 'Enter') this.after('Noted ' + value)">`,
  '/help': `<h1>Help</h1><button onclick="this.ariaPressed = 'true'">Useful</button>`,
  '/me': `<meta name="viewport" content="width=device-width"><h1 id="out"></h1><button onclick="document.cookie = 'who=ann'; show()">Sign in</button>
    <script>const show = async () => (out.textContent = [document.cookie || 'nobody', await (await fetch('/stock')).text(),
      navigator.maxTouchPoints ? 'by touch' : 'by mouse', matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'].join(' ')); show()</script>`,
  '/stored': `<h1 id="out"></h1><script>out.textContent = ['Has', document.cookie || 'no cookie', localStorage.theme ?? 'no theme', sessionStorage.draft ?? 'no draft'].join(' ')</script>`,
  '/stock': (_, response) => response.end('plenty'),
});

const FLOWS = {
  join: (url) => [
    ['navigate', { url }],
    ['fill', { selector: 'textbox "Name"', value: HOSTILE }],
    ['fill', { selector: 'textbox "Password"', value: PASSWORD }],
    ['select', { selector: 'combobox "Plan"', values: ['Team'] }],
    ['fill', { selector: 'checkbox "I agree"', value: 'true' }],
    ['click', { selector: 'button "Join"' }],
  ],
  desk: (url) => [
    ['navigate', { url: `${url}/desk`, waitUntil: 'load' }],
    ['click', { selector: 'row "Order 18" >>> button' }],
    ['dialog', { accept: true }],
    ['wait_for', { selector: 'button "Refund"', count: 1 }],
    ['type', { selector: 'textbox "Note"', text: 'urgent', submit: true }],
    ['upload', { selector: 'button "Attach"', paths: ['invoice.txt'] }],
    ['drag', { from: 'text=Card', to: 'region "Done"' }],
    ['click', { selector: 'link "Help"' }],
  ],
  storage: (url) => [
    ['navigate', { url: `${url}/stored` }],
    ['storage', { action: 'set', kind: 'cookie', name: 'cart', value: 'tea' }],
    ['storage', { action: 'set', kind: 'local', name: 'theme', value: 'dark' }],
    ['storage', { action: 'set', kind: 'session', name: 'draft', value: 'memo' }],
    ['reload', {}],
    ['wait_for', { text: 'Has cart=tea dark memo' }],
    ['storage', { action: 'save', path: 'state.json' }],
    ['storage', { action: 'clear' }],
    ['reload', {}],
    ['wait_for', { text: 'Has no cookie no theme no draft' }],
    ['storage', { action: 'load', path: 'state.json' }],
    ['reload', {}],
    ['wait_for', { text: 'Has cart=tea dark no draft' }],
    ['storage', { action: 'clear' }],
  ],
  users: (url) => [
    ['route', { url: '**/stock', body: 'none left' }],
    ['emulate', { device: 'iPhone 15', colorScheme: 'dark' }],
    ['navigate', { url: `${url}/me` }],
    ['click', { selector: 'button "Sign in"' }],
    ['wait_for', { text: 'who=ann none left by touch dark' }],
    ['new_tab', { user: 'guest', url: `${url}/me` }],
    ['wait_for', { text: 'nobody none left by mouse light' }],
    ['route', { action: 'clear' }],
    ['reload', {}],
    ['wait_for', { text: 'nobody plenty' }],
  ],
};

describe('an exported test', () => {
  const files = { 'invoice.txt': 'Paid' };
  const sources = {};
  sharedSetUp(async () => {
    const [project, site] = [newProject(), await serve(pagesOf())];
    writeFileSync(join(project.folder, 'invoice.txt'), files['invoice.txt']);
    for (const [name, flow] of Object.entries(FLOWS)) {
      const agent = await project.agent();
      await agent.call('new_tab');
      await agent.call('batch', { steps: flow(site.url).map(([tool, args]) => ({ tool, args })) });
      await agent.result('click', { selector: 'button "Missing"', timeout: 0 });
      await agent.call('record', { action: 'save', path: name, title: HOSTILE });
      sources[name] = readFileSync(join(project.folder, name, 'flow.spec.ts'), 'utf8');
    }
    site.server.close();
  });
  const shared = sharedSetUp(async () => {
    const [elsewhere, broken] = [await serve(pagesOf()), await serve(pagesOf({ isBroken: true }))];
    const whenBroken = impatient(sources.join.replace('process.env.BASE_URL', JSON.stringify(broken.url)), 1000);
    const results = await runSpecs({ ...sources, whenBroken }, { files, env: { PASSWORD, BASE_URL: elsewhere.url } });
    return { results };
  });

  test.each(Object.keys(FLOWS))('passes on another run, at another address: %s', (name) =>
    expect(shared.results[name], sources[name]).toBe('passed'),
  );

  test('fails once the app says something else', () =>
    expect(shared.results.whenBroken).toMatch(/toContainText[^]*Welcome[^]*Hello/));

  test('has a name in place of a secret, and no failed attempt', () => {
    expect(sources.join).toContain(`await page.getByLabel('Password').fill(PASSWORD);`);
    expect(sources.join).not.toMatch(/rope-ladder|Missing/);
  });

  test('finds a twin by its row, and a field through its frame', () => {
    const row = `page.getByRole('row').filter({ hasText: 'Order 18' }).getByRole('button', { name: 'Refund' })`;
    expect(sources.desk).toContain(row);
    expect(sources.desk).toContain(`page.getByTitle('Notes').contentFrame().getByRole('textbox', { name: 'Note' })`);
  });
});
