import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putFile } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

describe('a download', () => {
  let site, project, agent, store;
  const attach = (response, name) => response.setHeader('content-disposition', `attachment; filename=${name}`);
  sharedSetUp(async () => {
    site = await serve({
      '/': '<title>Bank</title>',
      '/broken': (_, response) =>
        attach(response, 'broken.csv')
          .setHeader('content-length', 100_000)
          .write(Buffer.alloc(5_000), () => response.destroy()),
      '/huge': (_, response) =>
        attach(response, 'huge.csv')
          .setHeader('content-length', 2 ** 50)
          .write(Buffer.alloc(5_000), () => response.destroy()),
      '*': (request, response) => attach(response, basename(request.url)).end('a,b'),
    });
    project = newProject();
    store = join(project.home, 'downloads');
    agent = await project.agent();
    await agent.goto(site.url);
  });

  const begin = (name) => agent.goto(`${site.url}/${name}`);
  const listed = async (name, args) => (await agent.json('downloads', args)).findLast((each) => each.name === name);
  async function download(name, args) {
    await begin(name);
    return listed(name, { wait: 20_000, ...args });
  }

  test('is copied once, to a private folder in the home', { tags: 'posix' }, async () => {
    const { path } = await download('first.csv');
    expect([path.startsWith(store), statSync(store).mode & 0o777]).toEqual([true, 0o700]);
    expect((await listed('first.csv')).path).toBe(path);
  });

  test('is collected after that folder was deleted', async () => {
    rmSync(store, { recursive: true, force: true });
    expect(readFileSync((await download('second.csv')).path, 'utf8')).toBe('a,b');
  });

  test('whose copy has gone says so, and can be saved once more', async () => {
    rmSync((await download('moved.csv')).path);
    expect(await listed('moved.csv')).toMatchObject({ state: 'removed', path: null });
    expect(readFileSync((await listed('moved.csv', { path: 'again' })).path, 'utf8')).toBe('a,b');
  });

  test('is saved once in the folder that the agent names, and replaces no file there', async () => {
    const own = putFile(join(project.folder, 'out/report.csv'), 'mine');
    const { path } = await download('report.csv', { path: 'out' });
    expect([basename(path), readFileSync(own, 'utf8')]).toEqual(['report (1).csv', 'mine']);
    expect((await listed('report.csv', { path: 'out' })).path).toBe(path);
  });

  test.each([
    ['../outside', /^BLOCKED_BY_POLICY/],
    ['out/named.csv', /^INVALID_ARGUMENT: .*Give a folder/],
  ])('is not saved to %s', async (path, error) => {
    await expect(download('refused.csv', { path })).rejects.toThrow(error);
  });

  test('that cannot be copied says why, leaves the list whole, and is copied later', async () => {
    rmSync(store, { recursive: true, force: true });
    writeFileSync(store, '');
    const error = expect.stringContaining(`cannot be copied to ${store}`);
    expect(await download('stuck.csv')).toMatchObject({ state: 'failed', path: null, error });
    rmSync(store);
    mkdirSync(store);
    expect((await listed('stuck.csv')).state).toBe('completed');
  });

  test.each([
    ['broken', /^It stopped after \d+ of 100000 bytes: /],
    ['huge', /the disk .* has no room/],
  ])('that fails says why: %s', async (name, why) => {
    await begin(name);
    expect(await listed(`${name}.csv`, { wait: 20_000 })).toMatchObject({ error: expect.stringMatching(why) });
  });

  test('that goes uncollected with its browser is named, once', async () => {
    await download('collected.csv');
    await begin('statement.csv');
    const replies = (await agent.call('window', { action: 'close' })) + (await agent.goto(site.url));
    expect(replies.match(/before you collected them: .*?\. The/g)).toEqual([
      'before you collected them: "statement.csv". The',
    ]);
  });
});
