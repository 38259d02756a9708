// What the host and the agent inside a VM agree on. The agent opens a channel only for a connection to the proxy.

export const PROXY_PORT = 1080;
/** In memory, so that kept sign-ins are never on the VM's disk. */
export const PROFILE = '/tmp/profile';
export const DOWNLOADS = '/files/downloads';
export const UPLOADS = '/files/uploads';

export type VmRequest =
  /** Takes the kept storage, if any. It is answered when Chromium has exited, and then gives that storage back. */
  | { type: 'run'; flags: string[]; timeZone: string; keepsStorage: boolean }
  | { type: 'setClock'; nowMs: number }
  /** Takes the file's bytes, and is answered once they are stored. */
  | { type: 'upload'; path: string }
  /** Is answered once the file is open, and gives its bytes. */
  | { type: 'download'; path: string };
