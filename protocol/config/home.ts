import { resolve } from 'node:path';
import envPaths from 'env-paths';

export type Environment = Record<string, string | undefined>;

const standard = () => envPaths('porthole', { suffix: '' });

/** The folder of settings, keys and the journal. Each home has its own host. */
export const homeFolder = (env: Environment = process.env): string => resolve(env.PORTHOLE_HOME || standard().data);

/** The folder of installed programs, shared by every home. */
export const cacheFolder = (env: Environment = process.env): string => resolve(env.PORTHOLE_CACHE || standard().cache);
