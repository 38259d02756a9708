import { isSameGrant } from '../../../protocol/grants.ts';
import { keepGrant, readGrants } from '../../../protocol/config/grants-file.ts';
import { currentSettings } from '../../../protocol/config/settings-file.ts';
import type { Delegation } from './delegation.ts';

/** Real models, and the grants and settings of this home. Grants are read at each check, so a revocation holds at once. */
export function machineDelegation(home: string): Delegation {
  return {
    converse: async (model, briefing) => new (await import('./conversation.ts')).ModelConversation(model, briefing),
    checkModel: async (model) => (await import('./endpoint.ts')).checkEndpoint(model),
    compile: async (schema) => (await import('./extraction.ts')).compileExtraction(schema),
    // The host has the variables of whichever agent happened to start it, and those are not the person's word.
    savedFor: currentSettings(home, {}),
    isGranted: (grant) => readGrants(home).some((kept) => isSameGrant(kept, grant)),
    keep: (grant) => keepGrant(home, grant),
  };
}
