import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { reply } from '../../support/page.ts';
import { newPerson } from '../../support/person.ts';
import { hostWithPerson } from '../../support/shared-host.ts';
import { serve } from '../../support/site.ts';

const PAGES = {
  '/in': (request, response) =>
    reply(302, '', { 'set-cookie': `who=${request.url.split('?')[1]}; HttpOnly`, location: '/me' })(request, response),
  '/me': ({ headers }, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(`<p>${/who=([a-z]+)/.exec(headers.cookie ?? '')?.[1] ?? 'nobody'}</p><a href="/me" target="_blank"></a>`),
  '/app': '<a href="chat://join">Join</a><button onclick="this.remove()">Go</button>',
  '/bill': reply(200, 'a,b', { 'content-disposition': 'attachment; filename=bill.csv' }),
};
const WHO = '[document.body.innerText, localStorage.theme ?? null]';

let project, personIn, agent, site;
const questions = [];
let verdict = 'deny';
sharedSetUp(async () => {
  [{ project, personIn }, site] = await Promise.all([hostWithPerson(), serve(PAGES)]);
  agent = await project.agent([], {}, ({ params }) => {
    questions.push(params.message);
    return { action: 'accept', content: { answer: verdict } };
  });
});

const openAs = (user, path = '/me') => agent.call('new_tab', { user, url: site.url + path });
const storage = (action, args = {}) => agent.call('storage', { action, ...args });
const inProject = (path) => join(project.folder, path);

describe('a user', () => {
  test('has cookies and storage of their own, which a pop-up shares', async () => {
    await openAs('admin', '/in?ann');
    await agent.evaluate('localStorage.theme = "dark"');
    await agent.evaluate('open("/me"), null');
    await openAs(undefined);
    expect(await agent.evaluate(WHO)).toEqual(['nobody', null]);
    await expect
      .poll(async () => (await agent.json('list_tabs')).filter(({ user }) => user === 'admin'))
      .toHaveLength(2);
    const { id } = (await agent.json('list_tabs')).findLast(({ user }) => user === 'admin');
    await agent.call('wait_for', { tab: id, text: 'ann' });
  });

  test('stays signed in when their last tab has closed', async () => {
    for (const { id, user } of await agent.json('list_tabs')) if (user) await agent.call('close_tab', { id });
    await openAs('admin');
    expect(await agent.evaluate(WHO)).toEqual(['ann', 'dark']);
  });

  test("goes through the workspace's proxy, and cannot leave for another app", async () => {
    await expect(agent.call('new_tab', { user: 'admin', url: 'http://shop.invalid/' })).rejects.toThrow(
      /PORTHOLE_NETWORK is loopback/,
    );
    await agent.goto(`${site.url}/app`);
    expect(await agent.call('click', { selector: 'a' })).toContain('Refused: the page tried to open another app');
    expect(await agent.call('click', { selector: 'button' })).toContain('- button "Go"');
  });

  test('has downloads, the clipboard, permissions, third-party cookies and mocks', async () => {
    await openAs('admin');
    await agent.goto(`${site.url}/bill`);
    expect(await agent.json('downloads', { wait: 10_000 })).toMatchObject([{ name: 'bill.csv', state: 'completed' }]);
    await agent.call('clipboard', { action: 'write', text: 'Rope' });
    expect(await agent.evaluate('navigator.clipboard.readText()')).toBe('Rope');
    await agent.call('emulate', { permissions: ['geolocation'] });
    expect(await agent.evaluate(`(await navigator.permissions.query({ name: 'geolocation' })).state`)).toBe('granted');
    const framed = `<script>document.cookie = 'third=1; SameSite=None; Secure'; parent.postMessage(document.cookie, '*')</script>`;
    await agent.call('route', { url: '/framed', body: framed, times: 1 });
    const cookie = await agent.evaluate(`new Promise((resolve) => {
      onmessage = ({ data }) => resolve(data);
      document.body.append(Object.assign(document.createElement('iframe'), { src: '${site.other}/framed' }));
    })`);
    expect(cookie).toBe('third=1');
  });
});

describe('storage', () => {
  test('is set, listed without credentials, and cleared', async () => {
    await openAs('buyer');
    await storage('set', { name: 'who', value: 'bo-7731', httpOnly: true });
    await storage('set', { kind: 'local', name: 'theme', value: 'dark' });
    await storage('set', { kind: 'local', name: 'accessToken', value: 'a-7731', url: site.other });
    await storage('set', { kind: 'session', name: 'user', value: { name: 'Bo', refresh_token: 'r-7731' } });
    await agent.call('reload');
    expect(await agent.evaluate(WHO)).toEqual(['bo', 'dark']);
    const listed = await storage('list');
    expect(listed).toMatch(/user "buyer"[^]*"who" 127.0.0.1\/, HttpOnly[^]*"theme" = "dark"/);
    expect(listed).toMatch(/"accessToken" = "\[masked\]"[^]*sessionStorage[^]*Bo/);
    expect(listed).not.toContain('7731');

    expect(await storage('clear', { name: 'theme' })).toContain('Removed 0 cookies and 1 item.');
    expect(await storage('clear', { url: site.other })).toContain('Removed 0 cookies and 1 item.');
    expect(await storage('clear')).toContain('Removed 1 cookie and 1 item.');
    expect(await storage('list')).toContain('Nothing.');
    expect(await storage('list', { user: 'admin' })).toContain('"who"');
  });

  test('goes to Playwright and back in a private file, with origins that no tab shows', { tags: 'posix' }, async () => {
    await openAs('buyer', '/in?cy');
    await agent.evaluate('localStorage.theme = "sepia"');
    await agent.goto('about:blank');
    const path = 'playwright/.auth/buyer.json';
    await storage('save', { path });
    expect(statSync(inProject(path)).mode & 0o777).toBe(0o600);

    const page = await newPerson({ storageState: inProject(path) });
    await page.goto(`${site.url}/me`);
    expect(await page.evaluate(WHO)).toEqual(['cy', 'sepia']);
    await page.goto(`${site.url}/in?di`);
    await page.context().storageState({ path: inProject(path) });
    await expect(storage('save', { path })).rejects.toThrow('pass overwrite: true');

    // Playwright's browser may still be asking for the icon.
    const visits = () => site.requests.filter((request) => !request.endsWith('/favicon.ico'));
    const before = visits();
    await storage('load', { path, user: 'copy' });
    expect(visits()).toEqual(before);
    await openAs('copy');
    expect(await agent.evaluate(WHO)).toEqual(['di', 'sepia']);
  });

  test('takes nothing from a file with one bad cookie, and says which cookies it dropped from another', async () => {
    const cookie = { name: 'good', value: '1', domain: 'localhost' };
    const load = (...others) => {
      const origins = [{ origin: site.url, localStorage: [{ name: 'a', value: 'b' }] }];
      writeFileSync(inProject('state.json'), JSON.stringify({ cookies: [cookie, ...others], origins }));
      return storage('load', { path: 'state.json', user: 'blank' });
    };
    await expect(load({ ...cookie, name: 'a;b' })).rejects.toThrow(/^INVALID_ARGUMENT: The browser refuses a cookie/);
    expect(await storage('list', { user: 'blank' })).toContain('Nothing.');
    const said = await load({ ...cookie, name: 'old', expires: 5 }, { ...cookie, name: 'open', sameSite: 'None' });
    expect(said).toMatch(/Added 1 cookie[^]*1 cookie had expired[^]*did not store 1 cookie: "open"/);
  });

  test.each([
    ['list', { user: 'nobody' }, 'has no user "nobody"'],
    ['list', { url: 'my shop' }, 'not a web address'],
    ['set', { name: 'a' }, 'needs a name and a value'],
    ['set', { kind: 'session', name: 'a', value: 'b', url: 'localhost:1' }, 'belongs to a tab'],
    ['save', {}, 'path is missing'],
    ['save', { path: 'a.json', kind: 'cookie' }, 'save takes no kind'],
    ['save', { path: '.git/a.json' }, 'dot-folder'],
    ['load', { path: '../a.json' }, 'outside the workspace'],
  ])('%s with %j is refused', (action, args, said) => expect(storage(action, args)).rejects.toThrow(said));

  test('that the person may have signed in to is saved only if they agree', async () => {
    expect(questions).toEqual([]);
    await openAs('theirs');
    (await personIn(agent)).click(5, 5);
    await expect(storage('save', { path: 'theirs.json' })).rejects.toThrow(/^PERMISSION_DENIED/);
    expect(existsSync(inProject('theirs.json'))).toBe(false);
    verdict = 'once';
    await storage('save', { path: 'theirs.json' });
    expect(JSON.parse(readFileSync(inProject('theirs.json'), 'utf8'))).toEqual({ cookies: [], origins: [] });
    expect(questions).toEqual(Array(2).fill(expect.stringContaining('user "theirs" to "theirs.json"')));
  });

  test('of a browser that has gone is not saved over a good file', async () => {
    await agent.call('window', { action: 'close' });
    await expect(storage('save', { path: 'theirs.json' })).rejects.toThrow(/^BROWSER_RESTARTED/);
  });
});
