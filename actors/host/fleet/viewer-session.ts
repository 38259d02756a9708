// The host's end of a person's stream: the embedding API and the gateway, for one workspace and no other.
import type { Duplex } from 'node:stream';
import { PROTOCOL } from '../../../protocol/control-messages.ts';
import { PortholeError, problemOf } from '../../../protocol/errors.ts';
import { fleetName, visitErrand, type VisitErrand } from '../../../protocol/fleet.ts';
import { writeJsonLine } from '../../../protocol/transport/framing.ts';
import { Mux, type Channel } from '../../../protocol/transport/mux.ts';
import { Embedding } from '../gateway/embedding.ts';
import type { HostParts } from '../gateway/gateway-deps.ts';

function onlyWorkspace({ core }: HostParts, name: string): HostParts['core'] {
  const own = core.workspace(name);
  return {
    runtime: core.runtime,
    workspaces: new Map([[name, own]]),
    admitOnlooker: () => core.admitOnlooker(),
    workspace(asked) {
      if (fleetName(asked) === name) return own;
      throw new PortholeError(
        'BLOCKED_BY_POLICY',
        `This connection is for ${name}. Open the other workspace by itself.`,
      );
    },
  };
}

export function serveVisit(stream: Duplex, parts: HostParts, name: string): void {
  let embedding: Embedding | undefined;

  async function run(errand: VisitErrand, channel: Channel): Promise<void> {
    if (errand.type === 'visit') {
      if (errand.protocol !== PROTOCOL) {
        throw new PortholeError(
          'HOST_UNAVAILABLE',
          "The fleet's Porthole cannot work with this one. Put one version on both.",
        );
      }
      embedding ??= new Embedding({ ...parts, core: onlyWorkspace(parts, name), forwardedPort: errand.port });
      return channel.accept();
    }
    if (!embedding) return mux.close();
    if (errand.type === 'ask') return channel.accept({ value: await embedding.ask(errand.request) });
    if (errand.type === 'connection') return embedding.gateway.accept(channel);
    const gone = new AbortController();
    channel.once('close', () => gone.abort());
    await embedding.listen((event) => writeJsonLine(channel, { event }), gone.signal);
  }

  const mux: Mux = new Mux(stream, {
    heartbeat: true,
    onChannel: (purpose, channel) =>
      void run(visitErrand.parse(purpose), channel).catch((error: unknown) => {
        channel.accept({ problem: problemOf(error) });
      }),
  });
  void mux.closed.then(() => embedding?.close());
}
