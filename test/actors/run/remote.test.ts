// @module-tag posix
import { expect, test } from 'vitest';
import { remoteAgent, newGuest } from '../../support/guest.ts';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { freePort } from '../../support/ports.ts';
import { serve } from '../../support/site.ts';

test("a guest gets neither the person's browser nor a model, until lendModel shares the saved one", async () => {
  const [site, hosts, saved, chosen] = await Promise.all([
    serve({ '*': 'On the guest' }),
    ...['key-of-the-host', 'key-that-was-saved', 'key-of-the-guest'].map(scriptedModel),
  ]);
  const project = newProject({ ...hosts.env, PORTHOLE_BRIDGE_PORT: String(await freePort()) });
  const guest = await newGuest(project);
  const { output } = project.start('host');
  await expect.poll(() => output.stdout).toContain('host runs');
  const model = { model: 'mine', modelUrl: chosen.url, modelKey: chosen.key, modelContext: 8_192 };
  const { call } = remoteAgent(guest.dial, { ...guest.credential, browser: 'mine', model });

  expect(await call('run', { task: 'Read' })).toMatch(/^MODEL_NOT_CONFIGURED.*lendModel/);
  expect(Object.keys(JSON.parse(await call('connection')))).toEqual(['ok', 'host', 'browser', 'model']);
  await project.porthole('config', 'set', 'lendModel', 'true', '--workspace', 'guest:box');
  expect(await call('run', { task: 'Read' })).toMatch(/^MODEL_NOT_CONFIGURED/);

  for (const [key, value] of Object.entries({ model: 'scripted', modelUrl: saved.url, modelKey: saved.key }))
    await project.porthole('config', 'set', key, value);
  saved.play(calls('get_text'), 'Read.');
  await call('navigate', { url: site.url });
  expect(JSON.parse(await call('run', { task: 'Read' })).result).toBe('Read.');
  expect([saved.results(), saved.requests[0].headers.authorization]).toEqual([['On the guest'], `Bearer ${saved.key}`]);
  expect([hosts.requests, chosen.requests]).toEqual([[], []]);
});
