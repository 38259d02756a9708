import { subjects, type Bus } from '../../../protocol/bus.ts';
import { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { isRelayed, isRemote } from '../../../protocol/remote.ts';
import { callRequest, elicited, windowReply, type JoinRequest } from '../../../protocol/requests.ts';
import { filesOverRpc } from '../../../protocol/transport/file-requests.ts';
import { decode } from '../../../protocol/transport/rpc-frames.ts';
import { RpcPeer } from '../../../protocol/transport/rpc.ts';
import { SINGLETON, type Runtime } from '../../runtime/runtime.ts';
import { handleToolCall, type PipelineHooks } from '../../calls/pipeline.ts';
import type { Caller, Project } from '../../calls/context/call.ts';
import { resumeStateOf } from '../../workspace/resuming.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { SavedFiles } from './saved-files.ts';

export interface Admission {
  workspace: string;
  client: string;
  /** Call this when the client has gone. It cancels the client's calls. */
  leave: () => void;
  /** Accepts a message that arrived on a remote agent's stream instead of the bus. */
  receive: (message: Uint8Array) => void;
}

/** An agent on another machine, which has a stream of its own in place of the bus. */
export interface RemoteEnd extends Pick<Caller, 'restrict'> {
  deliver: (message: Uint8Array) => void;
}

const gone = () => new PortholeError('CLIENT_DISCONNECTED', "The agent's shim does not answer. Connect it again.");

/** Serves agents' calls. A message reaches only the peer that was admitted to the subject on which it was published. */
export class RpcServer {
  readonly #peers = new Map<string, RpcPeer>();
  readonly #savedFiles = new SavedFiles();
  readonly #unsubscribe: () => void;

  constructor(
    private readonly runtime: Pick<Runtime, 'clock' | 'events' | 'newId' | 'timings'>,
    private readonly bus: Bus,
    private readonly hooks: PipelineHooks & { checkBus(): void },
  ) {
    this.#unsubscribe = bus.subscribe(subjects.allCalls, (bytes, subject) => {
      const message = decode(bytes);
      if (message) this.#peers.get(`${subject} ${message.link}`)?.receive(message);
    });
  }

  admitAgent(workspace: Workspace, project: Project, request: JoinRequest, remote?: RemoteEnd): Admission {
    const { clock, events, newId } = this.runtime;
    const client = newId('k', 16);
    const key = `${subjects.calls('agent', workspace.id)} ${client}`;
    const inbox = subjects.inbox('agent', workspace.id, client);
    const session = workspace.roster.join(request);

    const peer: RpcPeer = new RpcPeer({
      id: client,
      clock,
      publish: remote?.deliver ?? ((message) => this.bus.publish(inbox, message)),
      silence: gone,
      serve: async (body, signal) => {
        const asked = callRequest.parse(body);
        // A step holds more of a page than its reply, and a relayed agent may read only what its tools give it.
        const details = asked.wantsDetails && !(remote && isRelayed(request.workspace)) ? { steps: [] } : undefined;
        const call = handleToolCall(asked, { ...caller, details }, new Deadline(clock, signal), this.hooks);
        const result = await (remote ? call : this.#checkingBus(call));
        return { result, memo: resumeStateOf(workspace.model, session), details };
      },
    });
    const files = this.#savedFiles.guard(`${workspace.id} ${session}`, filesOverRpc(peer));
    const elicit: Caller['elicit'] = async (question, signal) =>
      elicited.parse(await peer.request({ type: 'elicit', question }, signal)).answer;
    const window: Caller['window'] = request.opensWindow && {
      opens: request.opensWindow,
      launch: async (signal) => windowReply.parse(await peer.request({ type: 'openWindow' }, signal)).isStarted,
    };
    // A remote shim could make up the person's answer, so it is never asked for one.
    const byTrust = remote ? { restrict: remote.restrict } : { model: request.model, elicit, window };
    const caller: Caller = { workspace, session, project, settings: request.settings, files, ...byTrust };
    this.#peers.set(key, peer);
    // A remote agent can read whatever its workspace's `file:` pages can, so those never come from this machine.
    const removeFiles = remote || !isRemote(workspace.name) ? workspace.fileSite.addAgent(session, files) : undefined;
    events.send('host', SINGLETON, { type: 'client.joined' });

    const leave = () => {
      if (!this.#peers.delete(key)) return;
      peer.close(gone());
      removeFiles?.();
      workspace.roster.leave(session);
      events.send('host', SINGLETON, { type: 'client.left' });
    };
    const receive = (bytes: Uint8Array) => {
      const message = decode(bytes);
      if (message) peer.receive(message);
    };
    return { workspace: workspace.id, client, leave, receive };
  }

  /** A call's polls and its reply cross the bus, so the bus is checked for as long as the call runs, and once after. */
  async #checkingBus<Result>(call: Promise<Result>): Promise<Result> {
    const { clock, timings } = this.runtime;
    const check = () => {
      this.hooks.checkBus();
      cancel = clock.after(timings.busProbeMs, check);
    };
    let cancel = clock.after(timings.busProbeMs, check);
    try {
      return await call;
    } finally {
      cancel();
      this.hooks.checkBus();
    }
  }

  close(): void {
    this.#unsubscribe();
    for (const peer of this.#peers.values()) peer.close(gone());
    this.#peers.clear();
  }
}
