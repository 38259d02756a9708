// The host's end of a person's stream: the embedding API and the gateway, for one workspace and no other.
import type { Duplex } from 'node:stream';
import { ignore } from '../../../protocol/abort.ts';
import { PROTOCOL } from '../../../protocol/control-messages.ts';
import { PortholeError, problemOf } from '../../../protocol/errors.ts';
import { fleetName, viewerRequest, type ViewerRequest } from '../../../protocol/fleet.ts';
import { writeJsonLine } from '../../../protocol/transport/framing.ts';
import { Mux, type Channel } from '../../../protocol/transport/mux.ts';
import { Embedding } from '../gateway/embedding.ts';
import type { GatewayDeps } from '../gateway/gateway-deps.ts';

function onlyWorkspace({ supervisor }: GatewayDeps, name: string): GatewayDeps['supervisor'] {
  const own = supervisor.workspace(name);
  const { runtime, runs, browsers, sidecars, installation, settings } = supervisor;
  return {
    ...{ runtime, runs, browsers, sidecars, installation, settings },
    workspaces: new Map([[name, own]]),
    // This app sees one workspace, so it is no way to the person for the host's others.
    admitApp: () => ignore,
    admitObserver: () => supervisor.admitObserver(),
    workspace(asked) {
      if (fleetName(asked) === name) return own;
      throw new PortholeError(
        'BLOCKED_BY_POLICY',
        `This connection is for ${name}. Open the other workspace by itself.`,
      );
    },
  };
}

export function serveViewer(stream: Duplex, deps: GatewayDeps, name: string): void {
  let embedding: Embedding | undefined;

  async function run(request: ViewerRequest, channel: Channel): Promise<void> {
    if (request.type === 'visit') {
      if (request.protocol !== PROTOCOL) {
        throw new PortholeError(
          'HOST_UNAVAILABLE',
          "The fleet's Porthole cannot work with this one. Put one version on both.",
        );
      }
      embedding ??= new Embedding({ ...deps, supervisor: onlyWorkspace(deps, name), forwardedPort: request.port });
      return channel.accept();
    }
    if (!embedding) return mux.close();
    if (request.type === 'ask') return channel.accept({ value: await embedding.ask(request.request) });
    if (request.type === 'connection') return embedding.gateway.accept(channel);
    const gone = new AbortController();
    channel.once('close', () => gone.abort());
    await embedding.listen((event) => writeJsonLine(channel, { event }), gone.signal);
  }

  const mux: Mux = new Mux(stream, {
    heartbeat: true,
    onChannel: (purpose, channel) =>
      void run(viewerRequest.parse(purpose), channel).catch((error: unknown) => {
        channel.accept({ problem: problemOf(error) });
      }),
  });
  void mux.closed.then(() => embedding?.close());
}
