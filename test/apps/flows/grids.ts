// Grids, long lists and calendars.
import { expect } from 'vitest';
import {
  button,
  columnheader,
  eventually,
  expectModel,
  expectNoDenial,
  expectWholeOrSaysPart,
  gridcell,
} from './flow.ts';

const editingCell = (open) => async (agent) => {
  await agent[open](gridcell('Customer 3'));
  await agent.press('Control+a');
  await agent.type('Harbour Ltd');
  await agent.press('Enter');
  await expectModel(agent, { edited: [[3, 'Harbour Ltd']] });
};

async function sort(agent) {
  expectNoDenial(await agent.click(columnheader('Amount')));
  await expectModel(agent, { sort: ['amount asc'] });
  // The order with the lowest amount.
  await eventually(agent.snapshot).toContain('Customer 297');
}

const day = (number) => ({ ...gridcell(`March ${number}, 2025`), text: String(number) });

export const GRIDS = {
  'ag-grid': {
    async 'learn that there are 500 rows'(agent) {
      // With the header, there are 501.
      for (const read of [agent.snapshot, agent.text])
        expect(await read()).toMatch(/\b50[01] rows|rows\W{1,3}50[01]\b|\bof 50[01]\b|rowcount\W+501/);
    },
    async 'see empty cells as empty'(agent) {
      const snapshot = await agent.snapshot();
      expect(snapshot).toContain('Customer 3');
      expect(snapshot).not.toMatch(/ "ag-(?!grid")/);
    },
    'edit a cell': editingCell('doubleClick'),
    'sort by a column': sort,
  },

  tabulator: {
    'learn that only some rows are drawn': async (agent) =>
      expectWholeOrSaysPart(await agent.snapshot(), 'Customer 499'),
    'edit a cell': editingCell('click'),
    'sort by a column': sort,
  },

  'tanstack-virtual': {
    'learn that only some rows are drawn': async (agent) =>
      expectWholeOrSaysPart(await agent.snapshot(), 'Contact 999'),
    async 'scroll to a row and click it'(agent) {
      await agent.scroll({ role: 'region', name: 'Contacts' }, 95 * 35);
      await agent.click(button('Contact 100'));
      await expectModel(agent, { opened: 'Contact 100' });
    },
  },

  fullcalendar: {
    async 'click a day by its ref'(agent) {
      await agent.click(day(18));
      await expectModel(agent, { clicked: '2025-03-18' });
    },
    async 'drag an event to another day'(agent) {
      await agent.drag({ name: 'Design review' }, day(20));
      await expectModel(agent, { review: '2025-03-20' });
    },
  },
};
