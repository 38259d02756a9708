// Uses each export of the installed package, with its types. `.ci/install` compiles and runs it outside the checkout.
import assert from 'node:assert/strict';
import { createHost, ToolError, type CallStep, type HostStatus } from 'porthole-browser';
import { PortholePanel } from 'porthole-browser/panel';
import { play, type Action } from 'porthole-browser/sim';

type Typed<Value> = 0 extends 1 & Value ? never : Value;

const host = await createHost();
const status: Typed<HostStatus> = await host.status();
const address: Typed<PortholePanel['src']> = await host.workspace('shop').panelUrl();
const session = host.workspace('shop').session('one');
const result = await session.call('evaluate', { expression: '6 * 7' });
const step: Typed<CallStep> = result.step;
// @ts-expect-error The argument is misspelt.
await assert.rejects(session.call('click', { selectr: '@e1' }), ToolError);
await host.close();
assert.deepEqual([result.json(), step.tool], [42, 'evaluate']);
assert.deepEqual([status.pid, address.slice(0, 5), typeof PortholePanel], [process.pid, 'ws://', 'function']);

const call: Typed<Action> = { do: 'call', workspace: 'shop', agent: 'one', tool: 'navigate' };
assert.equal((await play([call])).failure, undefined);
console.log('Each export works, with its types.');
