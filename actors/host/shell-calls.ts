// Serves `porthole call` without its loading the schemas, the settings' parser or a client for the bus. The host reads
// the command line, admits the session, and then passes its messages between the control socket and the bus.
import { isAbsolute, sep } from 'node:path';
import type { Duplex } from 'node:stream';
import manifest from '../../package.json' with { type: 'json' };
import { subjects, type Bus } from '../../protocol/bus.ts';
import { hostLocationOf } from '../../protocol/client/browsers.ts';
import { parseCallArguments, SHELL_AGENT, splitCallCommand } from '../../protocol/client/call-arguments.ts';
import { placeAgent } from '../../protocol/client/placement.ts';
import { checkSessionOptions, joinRequestOf } from '../../protocol/client/session-options.ts';
import { viewOfFolder } from '../../protocol/config/folder-view.ts';
import { effectiveSettings, readSavedSettings } from '../../protocol/config/settings-file.ts';
import type { ShellAdmission, ShellCall } from '../../protocol/control-messages.ts';
import { joinRequest } from '../../protocol/requests.ts';
import { toolNamed } from '../../protocol/tools/catalog.ts';
import { onMessage, sendMessage, writeJsonLine } from '../../protocol/transport/framing.ts';
import type { Supervisor } from './supervisor/supervisor.ts';

interface ServingHost {
  home: string;
  supervisor: Supervisor;
  bus: Bus;
  /** The host runs inside an app, which shows the panel itself. */
  isEmbedded: boolean;
}

/** A path as the command would open it. It is not normalized, as `..` after a symbolic link goes up from its target. */
const pathFrom = (start: string, path: string | undefined) => (!path || isAbsolute(path) ? path : start + sep + path);

/** Throws if the call is faulty, or the command might read it otherwise. The command then goes the long way, and says why. */
export function serveShellCall(call: ShellCall, stream: Duplex, { home, supervisor, bus, isEmbedded }: ServingHost) {
  const { start } = call;
  const env = { ...call.env, CLAUDE_PROJECT_DIR: pathFrom(start, call.env.CLAUDE_PROJECT_DIR) };
  if (stream.destroyed || call.version !== manifest.version || call.view !== viewOfFolder(start))
    throw new Error('The command is not like this host');
  const { name, words } = splitCallCommand(call.words);
  const tool = toolNamed(name);
  const { args, ...options } = parseCallArguments(tool, words);
  checkSessionOptions(options);
  if (hostLocationOf(options.browser, env) !== 'local') throw new Error('The call is for another host');

  const saved = readSavedSettings(home);
  const { session } = options;
  const folder = pathFrom(start, options.folder);
  const { workspace: placed } = placeAgent({ home, env, start, folder }, session, options.workspace);
  const settings = effectiveSettings(saved, env, placed);
  const isOnDesktop = call.hasDesktop && !isEmbedded;
  const joining = joinRequestOf(options, {
    workspace: placed,
    session,
    agent: SHELL_AGENT,
    env,
    settings,
    isOnDesktop,
  });

  const { workspace, client, leave } = supervisor.admitAgent(joinRequest.parse(joining));
  const unsubscribe = bus.subscribe(subjects.inbox('agent', workspace, client), (message) =>
    sendMessage(stream, message),
  );
  stream.once('close', () => {
    unsubscribe();
    leave();
  });
  supervisor.checkBus();
  onMessage(stream, (message) => bus.publish(subjects.calls('agent', workspace), message));
  void writeJsonLine(stream.resume(), { workspace, client, request: { tool, args } } satisfies ShellAdmission);
}
