import { expect, test } from 'vitest';
import { lanAddress, addressScopeOf } from '../../../../actors/adapters/egress/addresses.ts';
import { EgressPolicy } from '../../../../actors/adapters/egress/egress-policy.ts';
import { OpenedOrigins } from '../../../../actors/adapters/egress/opened-origins.ts';
import { LAN, newInternet, PUBLIC } from '../../../support/internet.ts';

/** The policy only checks addresses: nothing is dialled, and names are looked up in a map. */
function newPolicy({ allowHosts = [], denyHosts = [], ...rules } = {}) {
  const internet = newInternet();
  const [policy, opened] = [new EgressPolicy(), new OpenedOrigins()];
  const lists = () => ({ allowHosts, denyHosts });
  const all = { network: 'open', dialer: internet.dialer, isOwnPort: (port) => port === 4222, opened, lists, ...rules };
  const check = (host, port = 80) =>
    policy.locate({ host, port }, all).then(
      ({ scope, addresses }) => `${scope} ${addresses}`,
      ({ message }) => message,
    );
  return { ...internet, policy, opened, check };
}

test.each([
  ['loopback', ['127.0.0.1', '127.9.9.9', '::1', '::ffff:127.0.0.1', '0.0.0.0', '::']],
  [
    'private',
    ['10.77.0.1', '172.31.77.1', LAN, '100.64.77.1', 'fd12::1', 'fec0::1', '::ffff:10.77.0.1', '64:ff9b::a4d:1'],
  ],
  ['public', [PUBLIC, '172.32.0.1', '2001:db8::1', '64:ff9b::cb00:7107']],
  ['never', ['169.254.7.7', 'fe80::1', '::ffff:169.254.7.7', '64:ff9b::a9fe:707', '2002:a9fe:707::1', '224.0.0.251']],
  ['never', ['0.1.2.3', '255.255.255.255', 'fd00:ec2::254', '100.100.100.200', '64:ff9b::7f00:1']],
])('these addresses are %s: %j', (scope, addresses) => {
  expect(addresses.map(addressScopeOf)).toEqual(addresses.map(() => scope));
});

test('a link-local address is refused in any spelling, even when it is opened, listed or one of several', async () => {
  const { check, names, opened } = newPolicy({ allowHosts: ['*'] });
  names.set('metadata.example', [PUBLIC, '169.254.7.7']);
  opened.add(new URL('http://metadata.example'));
  for (const host of ['169.254.7.7', '0xa9fe0707', '::ffff:a9fe:707', 'metadata.example'])
    expect(await check(host)).toMatch(/never reachable/);
});

test("Porthole's own port is refused on this machine, under any name, and is an ordinary port elsewhere", async () => {
  const { check, names } = newPolicy();
  names.set('alias.test', ['127.0.0.1']);
  for (const host of ['localhost', 'a.localhost', '127.0.0.2', '0.0.0.0', '::1', 'alias.test'])
    expect(await check(host, 4222)).toMatch(/Porthole's own/);
  expect(await check(PUBLIC, 4222)).toBe(`public ${PUBLIC}`);
});

test('with network loopback, a name is refused before it is looked up', async () => {
  const { check, lookedUp } = newPolicy({ network: 'loopback' });
  for (const host of ['example.com', LAN, PUBLIC]) expect(await check(host)).toMatch(/PORTHOLE_NETWORK is loopback/);
  expect([await check('localhost'), lookedUp]).toEqual(['loopback 127.0.0.1,::1', []]);
});

test('a public name may lead to a private address only once it is opened or listed', async () => {
  const { check, names, opened, policy } = newPolicy({ allowHosts: ['*.corp.example'] });
  for (const name of ['staging.example', 'wiki.corp.example', 'printer.local']) names.set(name, [LAN]);
  expect(await check('staging.example')).toMatch(/open it by its address, or add it to allowHosts/);
  expect(policy.isLocalPage('http://staging.example/')).toBe(false);
  opened.add(new URL('http://staging.example'));
  for (const name of names.keys()) expect(await check(name)).toBe(`private ${LAN}`);
  expect(policy.isLocalPage('http://staging.example/')).toBe(true);
});

test('a name never moves between public and local, and a mixed DNS answer counts as public', async () => {
  const { check, names, policy } = newPolicy({ allowHosts: ['*'] });
  names.set('out.example', [LAN, PUBLIC]).set('in.example', ['127.0.0.1']);
  expect([await check('out.example'), await check('in.example')]).toEqual([`public ${PUBLIC}`, 'loopback 127.0.0.1']);
  names.set('out.example', [LAN]).set('in.example', [PUBLIC]);
  expect(await check('out.example')).toMatch(/from a public address to a private one/);
  expect(await check('in.example')).toMatch(/from a private address to a public one/);
  expect(policy.isLocalPage('http://out.example')).toBe(false);
});

test('the deny list covers names, subdomains, ports and the networks that names lead to', async () => {
  const denyHosts = ['*.ads.example', 'Bücher.example', 'localhost:5432', '198.51.100.0/24', 'fd12::/16'];
  const { check, names, lookedUp } = newPolicy({ denyHosts, allowHosts: ['ads.example'] });
  names.set('cdn.example', ['198.51.100.9']).set('bads.example', [PUBLIC]);
  for (const host of ['ads.example', 'a.b.ads.example', 'xn--bcher-kva.example', 'cdn.example', 'fd12::5'])
    expect(await check(host)).toMatch(/denyHosts has/);
  expect(lookedUp).toEqual(['cdn.example']);
  for (const host of ['localhost', 'app.localhost', '127.0.0.1', '::1', '0.0.0.0'])
    expect(await check(host, 5432)).toMatch(/denyHosts has "localhost:5432"/);
  expect([await check('localhost', 3000), await check('bads.example')]).toEqual([
    'loopback 127.0.0.1,::1',
    `public ${PUBLIC}`,
  ]);
});

test('a deny list of * leaves only the allow list', async () => {
  const { check, names } = newPolicy({ denyHosts: ['*'], allowHosts: ['docs.example'] });
  names.set('docs.example', [PUBLIC]).set('else.example', [PUBLIC]);
  expect(await check('docs.example')).toBe(`public ${PUBLIC}`);
  for (const host of ['else.example', 'localhost']) expect(await check(host)).toMatch(/denyHosts has "\*"/);
});

test("the LAN address is that of a real interface, rather than of a container's bridge", () => {
  const at = (address) => [{ family: 'IPv4', address }];
  expect(lanAddress({ lo: at('127.0.0.1'), docker0: at('172.17.0.1'), wlan0: at(LAN) })).toBe(LAN);
  expect(lanAddress({ lo: at('127.0.0.1'), eth0: at(PUBLIC) })).toBeNull();
});
