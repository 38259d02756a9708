// What flows are written with. A flow is `(agent, app) => Promise`, and fails by throwing.
import { expect } from 'vitest';

export const button = (name) => ({ role: 'button', name });
export const combobox = (name) => ({ role: 'combobox', name });
export const textbox = (name) => ({ role: 'textbox', name });
export const menuitem = (name) => ({ role: 'menuitem', name });
export const gridcell = (name) => ({ role: 'gridcell', name });
export const columnheader = (name) => ({ role: 'columnheader', name });

export const eventually = (read, timeout = 3000) => expect.poll(read, { timeout, interval: 200 });

/** Waits for the app's own state to have these values. */
export const expectModel = (agent, values) => eventually(agent.model).toMatchObject(values);

/** An action that worked must not be reported as one that missed or did nothing. */
export const expectNoDenial = (reply) => expect(reply).not.toMatch(/missed it|Nothing changed/);

/** The flow that chooses `value` in a drop-down, after which the model's `key` has it. */
export const choosing = (target, key, value) => async (agent) => {
  const reply = await agent.select(target, ...[value].flat());
  await expectModel(agent, { [key]: value });
  expectNoDenial(reply);
};

/** A reply either has the last item of a virtualised widget, or says that it does not. */
export function expectWholeOrSaysPart(reply, lastItem) {
  if (!reply.includes(lastItem))
    expect(reply).toMatch(/virtuali[sz]ed|\b(of|about) ~?[\d,]+ (rows|lines|items)|not (drawn|rendered)|only part/i);
}
