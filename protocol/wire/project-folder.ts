import { realpathSync } from 'node:fs';

/** The real path of the folder that this command was started in, which is also the default workspace's name. */
export const projectFolder = (): string => realpathSync(process.cwd());
