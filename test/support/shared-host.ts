import { vi } from 'vitest';
import { cdpDriver } from '../../actors/adapters/page/browser/cdp-driver.ts';
import { createHost } from '../../shim/library/index.ts';
import { personAt } from '../actors/adapters/page/typist.ts';
import { cleanUpLater } from './clean-up.ts';
import { newProject } from './host.ts';

/** A host in this process, so that a test can be the person at a tab without a panel. */
export async function hostWithPerson(timings = {}) {
  const project = newProject();
  const connect = vi.spyOn(cdpDriver, 'connect');
  const host = await createHost({ home: project.home, env: project.env, timings });
  cleanUpLater(() => host.close());

  async function personIn(agent) {
    const { id } = (await agent.json('list_tabs')).find(({ active }) => active);
    const browsers = connect.mock.settledResults.flatMap(({ type, value }) => (type === 'fulfilled' ? [value] : []));
    const pages = browsers.find(({ tabs }) => tabs.some((tab) => tab.id === id));
    const page = await pages.tabOfTarget(pages.tabs.find((tab) => tab.id === id).target.targetId);
    return { page, ...(await personAt({ pages }, { page })) };
  }
  return { project, personIn };
}
