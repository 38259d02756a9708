import { isSameGrant } from '../../../protocol/grants.ts';
import { keepGrant, readGrants } from '../../../protocol/config/grants-file.ts';
import type { LiveSettings } from '../../../protocol/config/live-settings.ts';
import type { Outbound } from '../egress/outbound.ts';
import type { Delegation } from './delegation.ts';

const NO_VARIABLES = {};

/** Real models, and the grants and settings of this home. Grants are read at each check, so a revocation takes effect at once. */
export function machineDelegation(home: string, settings: LiveSettings, outbound: Outbound): Delegation {
  return {
    converse: async (model, briefing) =>
      new (await import('./conversation.ts')).ModelConversation(model, briefing, outbound),
    checkModel: async (model) => (await import('./endpoint.ts')).checkEndpoint(model, outbound),
    compile: async (schema) => (await import('./extraction.ts')).compileExtraction(schema),
    // Ignore the environment: the host inherited it from whichever agent started it, so it is not the person's choice.
    savedFor: (workspace) => settings.read(NO_VARIABLES, workspace),
    isGranted: (grant) => readGrants(home).some((kept) => isSameGrant(kept, grant)),
    keep: (grant) => keepGrant(home, grant),
  };
}
