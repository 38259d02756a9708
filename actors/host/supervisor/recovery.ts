import { z } from 'zod';
import { emptyModel, project, type WorkspaceModel } from '../../../machines/projections/workspace-model.ts';
import { id, loss } from '../../../protocol/events.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Sidecars } from '../../adapters/sidecar/sidecar.ts';
import type { Runs } from '../../run/runs.ts';
import type { Journal } from '../../runtime/journal/journal.ts';

/**
 * Only what a later host needs is read, so that the charts can change and an old journal still opens. `news` is the session's pending
 * notice.
 */
const remembered = z.object({
  refsReserved: z.int().min(0),
  sessions: z.record(
    id,
    z.object({
      durable: z.boolean(),
      served: z.boolean(),
      pageLost: loss.nullable(),
      news: loss.nullable().catch(null),
    }),
  ),
});
const hadBrowser = z.object({ browser: id });

interface RecoveryDeps {
  journal: Pick<Journal, 'recover'>;
  sidecars: Pick<Sidecars, 'sweep'>;
  runs: Pick<Runs, 'remember'>;
  report: Report;
}

/** Removes the browsers that the last host left behind. Returns what each workspace must remember, by its id. */
export async function recover({ journal, sidecars, runs, report }: RecoveryDeps): Promise<Map<string, WorkspaceModel>> {
  const models = new Map<string, WorkspaceModel>();
  const histories = await journal.recover().catch((error: unknown) => {
    report('The journal cannot be read', error);
    return [];
  });
  for (const { actor, state, crashed } of histories) {
    const [kind, name = ''] = actor.split('.');
    if (kind === 'run') runs.remember(name, state);
    const left = crashed && (kind === 'vm' || kind === 'pool') && hadBrowser.safeParse(state.context).data;
    if (left)
      await sidecars
        .sweep(left.browser)
        .catch((error: unknown) => report('An old browser could not be removed', error));

    const known = kind === 'workspace' && remembered.safeParse(state.context).data;
    if (!known) continue;
    const sessions = Object.entries(known.sessions).map(
      ([session, was]) => [session, { ...was, connections: 0, tab: null }] as const,
    );
    const model = { ...emptyModel, refsReserved: known.refsReserved, sessions: Object.fromEntries(sessions) };
    models.set(name, project(model, { type: 'browser.gone', loss: 'hostEnded' }));
  }
  return models;
}
