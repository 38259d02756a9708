import manifest from '../../package.json' with { type: 'json' };
import { browserStateOf } from '../../machines/projections/browser-state.ts';
import { toPortholeError } from '../../protocol/errors.ts';
import { json, type Block } from '../../protocol/result.ts';
import type { Delegation } from '../adapters/model/delegation.ts';
import type { Caller } from '../calls/context/call.ts';
import { modelOf } from './start.ts';

/** Returns what `check` found, or its error, which says what to fix. */
async function checked(check: () => Promise<object>): Promise<{ ok: boolean }> {
  try {
    return { ok: true, ...(await check()) };
  } catch (error) {
    const broken = { ok: false, problem: toPortholeError(error).toString() };
    return broken;
  }
}

/** Implements `browser_connection`, without starting a browser or attaching to a tab. */
export async function connection(caller: Caller, models: Pick<Delegation, 'checkModel'>): Promise<Block[]> {
  const { source, vm } = caller.workspace;
  const [browser, model] = await Promise.all([
    checked(() => source.health.check(caller.settings, browserStateOf(vm.state))),
    checked(async () => {
      const chosen = modelOf(caller);
      await models.checkModel(chosen);
      return { name: chosen.model };
    }),
  ]);
  const host = { ok: true, version: manifest.version };
  return [json({ ok: browser.ok && model.ok, host, [source.health.name]: browser, model })];
}
