// The protocol between the host and the guest agent in a VM. The agent opens channels only for proxy connections.

export const PROXY_PORT = 1080;
/** In memory, so that kept sign-ins are never on the VM's disk. */
export const PROFILE = '/tmp/profile';
export const DOWNLOADS = '/files/downloads';
export const UPLOADS = '/files/uploads';

export type VmRequest =
  /** The host sends the kept storage, if any. The reply comes when Chromium exits, followed by the updated storage. */
  | { type: 'run'; flags: string[]; timeZone: string; keepsStorage: boolean; extraRoots?: string[] }
  /** The reply is followed by a snapshot of the running browser's storage. */
  | { type: 'snapshotStorage'; knownStamp: string }
  | { type: 'setClock'; nowMs: number }
  /** The host sends the file's bytes. The reply comes once they are stored. */
  | { type: 'upload'; path: string; modifiedAt?: number }
  /** The reply comes once the file is open, followed by its bytes. */
  | { type: 'download'; path: string };
