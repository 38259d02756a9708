import { parseArgs } from 'node:util';
import { dialOrStart } from '../../protocol/client/start-host.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { hostLocationOf } from '../../protocol/client/browsers.ts';
import { parseToolSets } from '../mcp/tool-sets.ts';

/** False for invalid arguments, and for any other option: those may end the command at once, or use another host. */
function usesLocalHost(args: string[]): boolean {
  if (hostLocationOf(undefined) !== 'local') return false;
  try {
    const text = { type: 'string' } as const;
    const { values } = parseArgs({ args, options: { workspace: text, folder: text, session: text, tools: text } });
    if (values.tools !== undefined) parseToolSets(values.tools);
    return !Object.values(values).includes('');
  } catch {
    return false;
  }
}

/** Starts the host for `porthole mcp` while this process is still loading. The first call reports any failure. */
export async function startHostAhead(args: string[]): Promise<void> {
  if (!usesLocalHost(args)) return;
  dialOrStart(homeFolder(), process.env).then(
    (control) => typeof control === 'string' || control.destroy(),
    () => undefined,
  );
  // One turn of the event loop lets the dial fail and the host spawn, before loading the bundle blocks this thread.
  await new Promise(setImmediate);
}
