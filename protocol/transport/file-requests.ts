// Both halves of `AgentFiles` over a link: the host asks, and the agent's shim does the reading and writing.
import type { AgentFiles } from '../agent-files.ts';
import { errand, readReply, writeReply, type Errand } from '../requests.ts';
import type { Link } from './rpc.ts';

export function filesAcross(link: Link): AgentFiles {
  const ask = (request: Errand) => link.request(request);
  return {
    async read(path) {
      const reply = readReply.parse(await ask({ type: 'read', path }));
      return { path: reply.path, bytes: link.streams.read(reply.stream) };
    },
    save: async (path, bytes) =>
      writeReply.parse(await ask({ type: 'save', path, stream: link.streams.offer(bytes) })).path,
    keepDownload: async (name, bytes) =>
      writeReply.parse(await ask({ type: 'keepDownload', name, stream: link.streams.offer(bytes) })).path,
  };
}

export async function runErrand(body: unknown, files: AgentFiles, { streams }: Link): Promise<unknown> {
  const request = errand.parse(body);
  switch (request.type) {
    case 'read': {
      const { path, bytes } = await files.read(request.path);
      return { path, stream: streams.offer(bytes) };
    }
    case 'save':
      return { path: await files.save(request.path, streams.read(request.stream)) };
    case 'keepDownload':
      return { path: await files.keepDownload(request.name, streams.read(request.stream)) };
  }
}
