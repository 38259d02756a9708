// `AgentFiles` over RPC: the host sends requests, and the agent's shim does the reading and writing.
import type { AgentFiles } from '../agent-files.ts';
import { existsReply, fileRequest, listReply, readReply, writeReply, type FileRequest } from '../requests.ts';
import type { RpcPeer } from './rpc.ts';

export function filesOverRpc(rpc: RpcPeer): AgentFiles {
  const ask = (request: FileRequest) => rpc.request(request);
  return {
    async read(path, options) {
      const reply = readReply.parse(await ask({ type: 'read', path, ...options }));
      return { path: reply.path, bytes: rpc.streams.read(reply.stream) };
    },
    list: async (path) => listReply.parse(await ask({ type: 'list', path })),
    async save(path, bytes, { overwrite, isCredentials } = {}) {
      const type = isCredentials ? 'saveCredentials' : 'save';
      return writeReply.parse(await ask({ type, path, stream: rpc.streams.offer(bytes), overwrite })).path;
    },
    keepDownload: async (name, bytes) =>
      writeReply.parse(await ask({ type: 'keepDownload', name, stream: rpc.streams.offer(bytes) })).path,
    hasDownload: async (path) => existsReply.parse(await ask({ type: 'hasDownload', path })).exists,
  };
}

export async function serveFileRequest(body: unknown, files: AgentFiles, { streams }: RpcPeer): Promise<unknown> {
  const request = fileRequest.parse(body);
  switch (request.type) {
    case 'read': {
      const { page, isCredentials } = request;
      const { path, bytes } = await files.read(request.path, { page, isCredentials });
      return { path, stream: streams.offer(bytes) };
    }
    case 'list':
      return files.list(request.path);
    case 'save':
    case 'saveCredentials': {
      const options = { overwrite: request.overwrite, isCredentials: request.type === 'saveCredentials' };
      return { path: await files.save(request.path, streams.read(request.stream), options) };
    }
    case 'hasDownload':
      return { exists: await files.hasDownload(request.path) };
    case 'keepDownload':
      return { path: await files.keepDownload(request.name, streams.read(request.stream)) };
  }
}
