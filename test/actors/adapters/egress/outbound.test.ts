// A company's network: its proxy and its certificate authority, for pages and for Porthole's own requests.
import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { outboundOf, readExtraRoots } from '../../../../actors/adapters/egress/outbound.ts';
import { modelFetch } from '../../../../actors/adapters/model/endpoint.ts';
import { company } from '../../../support/company.ts';
import { putFile, scratchFolder } from '../../../support/files.ts';
import { agentOn, LAN, selfSigned } from '../../../support/internet.ts';
import { ISOLATIONS } from '../../../support/platform.ts';

test.each(ISOLATIONS)('in %s isolation, a page loads through the proxy, under the authority', async (isolation) => {
  const { internet, authority, asked, proxy } = await company();
  const variables = { PORTHOLE_ISOLATION: isolation, PORTHOLE_PROXY: proxy, PORTHOLE_EXTRA_CA_CERTS: authority };
  const agent = await agentOn(internet, variables);
  expect(await agent.goto('https://shop.example')).toContain('Shop');
  await expect(agent.goto('https://other.example')).rejects.toThrow('ERR_CERT_COMMON_NAME_INVALID');
  expect(asked).toContain('shop.example:443');
  expect([...asked, ...internet.lookedUp].join()).not.toContain('.invalid');
});

test("a model's server is reached in the same way, and a local one directly", async () => {
  const { internet, authority, asked, proxy } = await company();
  const get = (url, settings, env = {}) =>
    modelFetch({ ...outboundOf(env, settings), dialer: internet.dialer })(url).then(
      (response) => response.text(),
      ({ cause }) => cause.message,
    );
  await internet.serve('127.0.0.1:1234');
  expect(await get('https://shop.example', { proxy, extraCaCerts: authority })).toContain('Shop');
  expect(await get('https://shop.example', { extraCaCerts: authority }, { ALL_PROXY: proxy })).toContain('Shop');
  expect(await get('http://127.0.0.1:1234', { proxy })).toContain('Served');
  expect(asked).toEqual(['shop.example:443', 'shop.example:443']);
  expect(await get('https://shop.example', { proxy })).toMatch(/unable to verify/);
  expect(await get('https://shop.example', { proxy: `socks5://ada:no@${LAN}` })).toMatch(/refused the password/);
  expect(await get('https://shop.example', { proxy: `socks5://${LAN}` })).toMatch(/needs a user name/);
});

test('extraCaCerts adds to the authorities of NODE_EXTRA_CA_CERTS', async () => {
  const [{ internet, authority, proxy }, other] = [await company(), await company()];
  vi.stubEnv('NODE_EXTRA_CA_CERTS', authority);
  onTestFinished(() => vi.unstubAllEnvs());
  const outbound = { ...outboundOf({}, { proxy, extraCaCerts: other.authority }), dialer: internet.dialer };
  expect(await (await modelFetch(outbound)('https://shop.example')).text()).toContain('Shop');
});

test('the settings win over the variables', () => {
  const env = { https_proxy: 'old.example:1', NO_PROXY: 'a.example' };
  const { upstreamFor } = outboundOf(env, { proxy: 'new.example:2', noProxy: 'b.example' });
  const hosts = ['a.example', 'b.example'].map((host) => upstreamFor({ host, port: 443 })?.host);
  expect(hosts).toEqual(['new.example:2', undefined]);
});

test('authorities are read from a file however it was saved, and a wrong file is named', () => {
  const [first, second] = [selfSigned().cert, selfSigned().cert];
  const bundle = `\uFEFF# Ours\n${first}\nsubject=CN = Theirs\n${second}`.replaceAll('\n', '\r\n');
  const path = join(scratchFolder(), 'roots');
  const read = (content) => readExtraRoots({ extraCaCerts: putFile(path, content) }).map(String);
  expect(() => readExtraRoots({ extraCaCerts: path })).toThrow(/extraCaCerts.*does not exist/);
  for (const encoding of ['utf8', 'utf16le']) expect(read(Buffer.from(bundle, encoding))).toEqual([first, second]);
  expect(read(new X509Certificate(first).raw)).toEqual([first]);
  for (const wrong of ['', selfSigned().key]) expect(() => read(wrong)).toThrow('holds no readable certificate');
});
