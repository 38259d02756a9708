import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { removeFile } from '../../../protocol/config/remove-file.ts';
import { GUEST_FILES } from '../../../protocol/remote.ts';
import type { Report } from '../../../protocol/errors.ts';
import { readGuests } from './guest-registry.ts';

const MAX_SOCKET_PATH_BYTES = 103;
const MAX_CONNECTIONS = 128;

/** Where the host listens in a guest's folder, if a Unix socket can be there. */
export function guestSocketIn(folder: string): string | undefined {
  const path = join(folder, GUEST_FILES.socket);
  return process.platform !== 'win32' && Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES ? path : undefined;
}

/** One socket in each guest's folder. A socket grants nothing: whoever connects must still show a credential. */
export class GuestSockets {
  #servers: Server[] = [];

  constructor(
    private readonly home: string,
    private readonly accept: (socket: Socket) => void,
    private readonly report: Report,
  ) {}

  /** Reopens the sockets to match the guest registry. Existing connections stay open. */
  async open(): Promise<void> {
    this.close();
    const paths = readGuests(this.home).flatMap(({ folder }) => guestSocketIn(folder) ?? []);
    const failed = (error: unknown) => this.report("A guest's socket cannot be opened", error);
    await Promise.all(paths.map((path) => this.#listen(path).catch(failed)));
  }

  close(): void {
    for (const server of this.#servers.splice(0)) server.close();
  }

  async #listen(path: string): Promise<void> {
    removeFile(path);
    const server = createServer(this.accept);
    server.maxConnections = MAX_CONNECTIONS;
    this.#servers.push(server);
    await once(server.listen(path), 'listening');
  }
}
