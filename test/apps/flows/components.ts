// Component libraries: drop-downs, menus, dialogs and pickers.
import { expect } from 'vitest';
import { button, choosing, combobox, eventually, expectModel, expectNoDenial, menuitem, textbox } from './flow.ts';

export const COMPONENTS = {
  antd: {
    'select one of three': choosing(combobox('Size'), 'size', 'Large'),
    'select far down a virtualised list': choosing(combobox('Country'), 'country', 'Country 160'),
    'select far up a virtualised list': choosing(combobox('Country'), 'country', 'Country 35'),
    'select several': choosing(combobox('Tags'), 'tags', ['Urgent', 'Bug']),
    'select in a tree': choosing(combobox('Team'), 'team', 'Software'),
    async 'correct a form in a modal'(agent) {
      await agent.click(button('Rename'));
      await agent.click(button('OK'));
      await eventually(agent.snapshot).toContain('A name is needed');
      await agent.fill(textbox('New name'), 'Lighthouse');
      await agent.click(button('OK'));
      await expectModel(agent, { name: 'Lighthouse', isOpen: false });
    },
  },

  mui: {
    'choose in an autocomplete': choosing(combobox('Fruit'), 'fruit', 'Pineapple'),
    async 'select several, then save'(agent) {
      await agent.select(combobox('Toppings'), 'Olives', 'Basil');
      await agent.click(button('Save'));
      await expectModel(agent, { toppings: ['Olives', 'Basil'], saves: 1 });
    },
    async 'see a snackbar as an alert that stays'(agent) {
      const reply = await agent.click(button('Save'));
      await expectModel(agent, { isSaved: true });
      expect(reply).not.toMatch(/for a moment/);
      await eventually(agent.snapshot).toMatch(/alert.*(\n.*){0,2}Order saved/);
    },
    async 'confirm in a dialog'(agent) {
      await agent.click(button('Delete order'));
      await eventually(agent.snapshot).toContain('It cannot be brought back.');
      await agent.click(button('Delete for good'));
      await expectModel(agent, { deleted: true });
    },
  },

  radix: {
    async 'choose in a menu that opens on pointerdown'(agent) {
      expectNoDenial(await agent.click(button('Actions')));
      await agent.click(menuitem('Archive'));
      await expectModel(agent, { action: 'Archive' });
    },
    async 'choose in a submenu'(agent) {
      await agent.click(button('Actions'));
      await agent.hover(menuitem('Export'));
      await agent.click(menuitem('As PDF'));
      await expectModel(agent, { action: 'As PDF' });
    },
    'select one': choosing(combobox('Fruit'), 'fruit', 'Mango'),
    async 'submit a dialog that scrolls'(agent) {
      await agent.click(button('Edit profile'));
      await agent.fill(textbox('Display name'), 'Harbour');
      await agent.click({ role: 'checkbox', name: 'I agree' });
      await agent.click(button('Save profile'));
      await expectModel(agent, { name: 'Harbour', hasAgreed: true });
    },
    async 'see that the page behind a dialog is out of use'(agent) {
      await agent.click(button('Edit profile'));
      await expectModel(agent, { isOpen: true });
      const snapshot = await agent.snapshot();
      expect(snapshot).toContain('Your profile');
      if (snapshot.includes('"Actions"')) expect(snapshot).toMatch(/inert|behind|aria-hidden/i);
    },
  },

  'react-select': {
    'select one': choosing(combobox('Fruit'), 'fruit', 'Plum'),
    'select several': choosing(combobox('Toppings'), 'toppings', ['Onion', 'Ham']),
    'select from a remote search': choosing(combobox('Country'), 'country', 'Country 142'),
  },

  'headless-ui': {
    'select in a listbox': choosing(button('Fruit'), 'fruit', 'Cherry'),
    'select in a virtualised combobox': choosing(combobox('Assignee'), 'contact', 'Contact 742'),
    async 'turn a switch on'(agent) {
      expectNoDenial(await agent.click({ role: 'switch', name: 'Notify me' }));
      await expectModel(agent, { notifies: true });
    },
  },

  'tom-select': {
    'select an option that is not drawn': choosing(combobox('Country'), 'country', 'Country 170'),
    'select several': choosing(combobox('Toppings'), 'toppings', ['Olives', 'Onion']),
  },

  flatpickr: {
    async 'pick a day'(agent) {
      await agent.click(textbox('Arrival'));
      await agent.click({ name: 'March 20, 2025', text: '20' });
      await expectModel(agent, { arrival: '2025-03-20' });
    },
  },
};
