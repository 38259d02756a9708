import type { AgentFiles } from '../../protocol/agent-files.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { textOf } from '../../protocol/result.ts';
import { modelSettings, sessionSettings, type SessionSettings } from '../../protocol/settings.ts';
import { AgentSession, type Connection } from '../../protocol/client/agent-session.ts';
import type { AgentAction, SimulatedTool } from './actions.ts';
import { MARK, type CallRecord } from './facts.ts';
import type { World } from './world.ts';

const MAX_HOST_STARTS = 5;

const noFiles = () => Promise.reject(new Error('A simulated agent has no files'));
const files: AgentFiles = { read: noFiles, list: noFiles, save: noFiles, keepDownload: noFiles, hasDownload: noFiles };

const model = modelSettings.parse({ model: 'simulated' });

function requestFor(tool: SimulatedTool, mark: string, tab: string | undefined): [string, object] {
  const url = `http://localhost/${mark}`;
  switch (tool) {
    case 'navigate':
      return [tool, { url, tab }];
    case 'new_tab':
      return [tool, { url }];
    case 'snapshot':
    case 'click':
    case 'wait_for':
      return [tool, { selector: `#${mark}`, tab }];
    case 'evaluate':
      return [tool, { expression: `"${mark}"`, tab }];
    case 'dialog':
      return [tool, { accept: true, text: mark, tab }];
    case 'network':
      return [tool, { urlPattern: mark, tab }];
    case 'pick_element':
      return [tool, { tab }];
    case 'batch':
      return [
        tool,
        { steps: ['click', 'snapshot'].map((step) => ({ tool: step, args: { selector: `#${mark}`, tab } })) },
      ];
    case 'activate_tab':
    case 'close_tab':
      return [tool, { id: tab ?? 'none' }];
    case 'list_tabs':
    case 'downloads':
      return [tool, {}];
    default:
      return ['window', { action: tool }];
  }
}

/** The agents' shims: the production client, on the virtual bus. An agent named `cli` keeps its tab while away. */
export class Agents {
  /** The unanswered calls, each with its abort controller. */
  readonly pending = new Map<CallRecord, AbortController>();
  /** What each agent's shim was started with. */
  readonly settings = new Map<string, SessionSettings>();
  readonly #sessions = new Map<string, AgentSession>();
  readonly #connections = new Map<string, Connection>();

  constructor(private readonly world: World) {}

  perform(action: AgentAction): void {
    const own = [...this.pending].filter(
      ([{ workspace, agent }]) => workspace === action.workspace && agent === action.agent,
    );
    switch (action.do) {
      case 'connect':
        return this.#session(action, action.settings).warmUp();
      case 'call':
        return this.#call(action);
      case 'cancel':
        for (const [call, cancellation] of own.slice(0, 1)) {
          call.abandoned = true;
          cancellation.abort();
        }
        return;
      case 'loseLink':
        for (const [call] of own) call.abandoned = true;
        return this.#connections.get(keyOf(action))?.close();
      case 'disconnect':
        for (const [call] of own) call.abandoned = true;
        void this.#sessions.get(keyOf(action))?.close();
        this.#sessions.delete(keyOf(action));
    }
  }

  disconnectAll(): void {
    for (const session of this.#sessions.values()) void session.close();
    this.#sessions.clear();
  }

  #session(
    { workspace, agent }: Pick<AgentAction, 'workspace' | 'agent'>,
    given?: Extract<AgentAction, { do: 'connect' }>['settings'],
  ): AgentSession {
    const known = this.#sessions.get(keyOf({ workspace, agent }));
    if (known) return known;
    const settings = sessionSettings.parse({ network: 'loopback', ...given });
    this.settings.set(keyOf({ workspace, agent }), settings);
    const session = new AgentSession({
      clock: this.world.clock,
      files,
      connect: async (memo) => {
        for (let attempt = 0; attempt < MAX_HOST_STARTS; attempt += 1) {
          const connection = await this.world
            .startHost()
            .admit({ workspace, session: agent, durable: agent === 'cli', settings, memo, model });
          if (!connection) continue;
          this.#connections.set(keyOf({ workspace, agent }), connection);
          return connection;
        }
        throw new PortholeError('HOST_UNAVAILABLE', 'Each host ends as soon as it has started.');
      },
    });
    this.#sessions.set(keyOf({ workspace, agent }), session);
    return session;
  }

  #call(action: Extract<AgentAction, { do: 'call' }>): void {
    const { world } = this;
    const { tool } = action;
    const namesTab = action.tab !== undefined || tool === 'activate_tab' || tool === 'close_tab';
    const tab = namesTab && tool !== 'new_tab' ? world.tabOf(action)?.id : undefined;
    this.send({ ...action, tab }, tool, requestFor(tool, `${MARK}${world.calls.length}`, tab));
  }

  send(
    { workspace, agent, tab, takesMs = 10 }: { workspace: string; agent: string; tab?: string; takesMs?: number },
    tool: CallRecord['tool'],
    request: [tool: string, args: object],
  ): void {
    const { world } = this;
    const call: CallRecord = {
      number: world.calls.length,
      workspace,
      agent,
      tool,
      tab,
      takesMs,
      sentAt: world.now,
      abandoned: false,
      works: [],
    };
    const cancellation = new AbortController();
    world.calls.push(call);
    this.pending.set(call, cancellation);
    world.note({ type: 'call.sent', call });

    void this.#session({ workspace, agent })
      .call(...request, cancellation.signal)
      .then((answer) => {
        this.pending.delete(call);
        Object.assign(call, { answer, code: answer.isError ? textOf(answer).split(':', 1).join() : undefined });
        world.note({ type: 'call.answered', call });
      });
  }
}

export const keyOf = ({ workspace, agent }: { workspace: string; agent: string }): string => `${workspace}/${agent}`;
