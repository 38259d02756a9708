import { homeFolder } from '../../protocol/config/home.ts';
import { dialOrStart } from '../../protocol/client/start-host.ts';
import { whereIs } from '../mcp/browsers.ts';

/** With any other option, the command may end at once, or use a host elsewhere. */
const LOCAL_OPTION = /^--(workspace|session|tools)(=|$)/;

/** Lets the host of `porthole mcp` start while this process loads. A failure is for the first call to meet again. */
export async function startHostAhead([command, ...words]: string[]): Promise<void> {
  const isLocal = words.every((word) => !word.startsWith('-') || LOCAL_OPTION.test(word));
  if (command !== 'mcp' || !isLocal || whereIs(undefined) !== 'here') return;
  dialOrStart(homeFolder(), process.env).then(
    (control) => typeof control === 'string' || control.destroy(),
    () => undefined,
  );
  // That is long enough to find that no host answers.
  await new Promise(setImmediate);
}
