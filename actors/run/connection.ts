import manifest from '../../package.json' with { type: 'json' };
import { browserStateOf } from '../../machines/projections/browser-state.ts';
import { toPortholeError } from '../../protocol/errors.ts';
import { json, type Block } from '../../protocol/result.ts';
import type { Caller } from '../calls/context/call.ts';
import { modelOf } from './start.ts';

/** One link: what is known of it, or what is wrong and how to mend it. */
async function checked(check: () => Promise<object>): Promise<{ ok: boolean }> {
  try {
    return { ok: true, ...(await check()) };
  } catch (error) {
    const broken = { ok: false, problem: toPortholeError(error).toString() };
    return broken;
  }
}

/** It starts no browser, and attaches to no tab. */
export async function connection(caller: Caller): Promise<Block[]> {
  const { workspace, settings } = caller;
  const { delegation, sidecars, ownBrowser } = workspace.runtime;
  const [browser, model] = await Promise.all([
    checked(async () => {
      if (workspace.isOwnBrowser) return ownBrowser.check();
      const state = browserStateOf(workspace.vm.state);
      if (state === 'failed') throw new Error('The browser did not start the last time');
      return { state, isolation: await sidecars.resolve(settings.isolation) };
    }),
    checked(async () => {
      const chosen = modelOf(caller);
      await delegation.checkModel(chosen);
      return { name: chosen.model };
    }),
  ]);
  const host = { ok: true, version: manifest.version };
  return [
    json({ ok: browser.ok && model.ok, host, [workspace.isOwnBrowser ? 'extension' : 'browser']: browser, model }),
  ];
}
