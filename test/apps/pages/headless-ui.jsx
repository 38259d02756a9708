import { Combobox, ComboboxInput, ComboboxOption, ComboboxOptions, Field, Label, Switch } from '@headlessui/react';
import { Listbox, ListboxButton, ListboxOption, ListboxOptions } from '@headlessui/react';
import { useState } from 'react';
import { CONTACTS, FRUITS } from './shared/data.js';
import { mount, useModel } from './shared/mount.js';

const LIST = { background: 'white', border: '1px solid #888', padding: 4, width: 200, '--anchor-max-height': '240px' };

mount(function App() {
  const [model, set] = useModel({ fruit: 'Apple', contact: null, notifies: false });
  const [query, setQuery] = useState('');
  const options = CONTACTS.filter((contact) => contact.includes(query));
  return (
    <>
      <Field>
        <Label>Fruit</Label>
        <Listbox value={model.fruit} onChange={(fruit) => set({ fruit })}>
          <ListboxButton>{model.fruit}</ListboxButton>
          <ListboxOptions anchor="bottom start" style={LIST}>
            {FRUITS.map((fruit) => (
              <ListboxOption key={fruit} value={fruit}>
                {fruit}
              </ListboxOption>
            ))}
          </ListboxOptions>
        </Listbox>
      </Field>
      <Field>
        <Label>Assignee</Label>
        <Combobox
          virtual={{ options }}
          value={model.contact}
          onChange={(contact) => set({ contact })}
          onClose={() => setQuery('')}
        >
          <ComboboxInput onChange={({ target }) => setQuery(target.value)} />
          <ComboboxOptions anchor="bottom start" style={LIST}>
            {({ option }) => <ComboboxOption value={option}>{option}</ComboboxOption>}
          </ComboboxOptions>
        </Combobox>
      </Field>
      <Field>
        <Label>Notify me</Label>
        <Switch checked={model.notifies} onChange={(notifies) => set({ notifies })} style={{ width: 40, height: 20 }} />
      </Field>
    </>
  );
});
