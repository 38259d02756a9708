import { isSameGrant } from '../../../protocol/grants.ts';
import { keepGrant, readGrants } from '../../../protocol/config/grants-file.ts';
import { currentSettings } from '../../../protocol/config/settings-file.ts';
import type { Delegation } from './delegation.ts';

/** Real models, and the grants and settings of this home. Grants are read at each check, so a revocation takes effect at once. */
export function machineDelegation(home: string): Delegation {
  return {
    converse: async (model, briefing) => new (await import('./conversation.ts')).ModelConversation(model, briefing),
    checkModel: async (model) => (await import('./endpoint.ts')).checkEndpoint(model),
    compile: async (schema) => (await import('./extraction.ts')).compileExtraction(schema),
    // Ignore the environment: the host inherited it from whichever agent started it, so it is not the person's choice.
    savedFor: currentSettings(home, {}),
    isGranted: (grant) => readGrants(home).some((kept) => isSameGrant(kept, grant)),
    keep: (grant) => keepGrant(home, grant),
  };
}
