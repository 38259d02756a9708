import { subjects } from '../../../protocol/bus.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { isRemote } from '../../../protocol/remote.ts';
import { callRequest, elicited, type JoinRequest, type ResumeState } from '../../../protocol/requests.ts';
import { textOf } from '../../../protocol/result.ts';
import { filesOverRpc } from '../../../protocol/transport/file-requests.ts';
import { decode } from '../../../protocol/transport/rpc-frames.ts';
import { RpcPeer } from '../../../protocol/transport/rpc.ts';
import { SINGLETON, type Runtime } from '../../runtime/runtime.ts';
import { handleToolCall } from '../../calls/pipeline.ts';
import type { Caller } from '../../calls/context/call.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface Admission {
  workspace: string;
  client: string;
  /** The client has gone: its calls are cancelled. */
  leave: () => void;
  /** Takes a message that did not come by the bus. */
  receive: (message: Uint8Array) => void;
}

/** An agent on another machine, which has a stream of its own in place of the bus. */
export interface RemoteEnd extends Pick<Caller, 'restrict'> {
  deliver: (message: Uint8Array) => void;
}

const gone = () => new PortholeError('CLIENT_DISCONNECTED', "The agent's shim does not answer. Connect it again.");

/** Takes what clients publish, and hands each message to the link that was admitted to that very subject. */
export class RpcServer {
  /** `outcome` is an error code, or `ok`. */
  onAnswer: ((outcome: string, tookMs: number) => void) | undefined;
  readonly #links = new Map<string, RpcPeer>();
  readonly #unsubscribe: () => void;

  constructor(private readonly runtime: Runtime) {
    this.#unsubscribe = runtime.bus.subscribe(subjects.allCalls, (bytes, subject) => {
      const message = decode(bytes);
      if (message) this.#links.get(`${subject} ${message.link}`)?.receive(message);
    });
  }

  admitAgent(workspace: Workspace, introduction: JoinRequest, far?: RemoteEnd): Admission {
    const { bus, clock, events, newId } = this.runtime;
    const client = newId('k', 16);
    const key = `${subjects.calls('agent', workspace.id)} ${client}`;
    const session = workspace.join(introduction);

    const link: RpcPeer = new RpcPeer({
      id: client,
      clock,
      publish: far?.deliver ?? ((message) => bus.publish(subjects.inbox('agent', workspace.id, client), message)),
      silence: gone,
      serve: async (body, signal) => {
        const began = clock.now();
        const { tool, args } = callRequest.parse(body);
        const result = await handleToolCall(caller, tool, args, signal);
        this.onAnswer?.(result.isError ? textOf(result).split(':', 1).join() : 'ok', clock.now() - began);
        const { sessions, refsReserved } = workspace.model;
        const hadPage = Boolean(sessions[session]?.served || sessions[session]?.pageLost);
        return {
          result,
          memo: { hadPage, refsReserved, tab: sessions[session]?.tab ?? undefined } satisfies ResumeState,
        };
      },
    });
    const files = filesOverRpc(link);
    const elicit: Caller['elicit'] = async (question, signal) =>
      elicited.parse(await link.request({ type: 'elicit', question }, signal)).answer;
    const { workspace: project, settings, model } = introduction;
    // What a far shim says that the person answered cannot be told from what its agent would like.
    const trusted = far ? { restrict: far.restrict } : { model, elicit };
    const caller: Caller = { workspace, session, project, settings, files, ...trusted };
    this.#links.set(key, link);
    // A far agent can read whatever its workspace's `file:` pages can, so those never come from this machine.
    if (far || !isRemote(workspace.name)) workspace.agentFiles.add(files);
    events.send('host', SINGLETON, { type: 'client.joined' });

    const leave = () => {
      if (!this.#links.delete(key)) return;
      link.close(gone());
      workspace.agentFiles.delete(files);
      workspace.leave(session);
      events.send('host', SINGLETON, { type: 'client.left' });
    };
    const receive = (bytes: Uint8Array) => {
      const message = decode(bytes);
      if (message) link.receive(message);
    };
    return { workspace: workspace.id, client, leave, receive };
  }

  close(): void {
    this.#unsubscribe();
    for (const link of this.#links.values()) link.close(gone());
    this.#links.clear();
  }
}
