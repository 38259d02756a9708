import { realpathSync } from 'node:fs';
import { hostname } from 'node:os';

/** The real path of the folder that this command was started in, which is also the default workspace's name. */
export const projectFolder = (): string => realpathSync(process.cwd());

/** In a fleet the name includes the hostname, as the same path on two machines is two projects. */
export const defaultWorkspace = (): string =>
  process.env.PORTHOLE_NATS_URL ? `fleet:${hostname()}:${projectFolder()}` : projectFolder();
