import { join } from 'node:path';

export default {
  turbopack: { root: join(import.meta.dirname, '../..') },
  agentRules: false,
  // This is a check for updates.
  experimental: { agentUpgrade: false },
};
