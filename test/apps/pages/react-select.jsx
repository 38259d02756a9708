import Select from 'react-select';
import AsyncSelect from 'react-select/async';
import { COUNTRIES, FRUITS, optionsOf, TOPPINGS } from './shared/data.js';
import { mount, useModel } from './shared/mount.js';

const search = async (text) => optionsOf(COUNTRIES.filter((country) => country.includes(text)).slice(0, 5));
const slowly = (text) => new Promise((resolve) => setTimeout(resolve, 300, search(text)));

mount(function App() {
  const [, set] = useModel({ fruit: null, toppings: [], country: null });
  return (
    <div style={{ width: 360 }}>
      <label htmlFor="fruit">Fruit</label>
      <Select inputId="fruit" options={optionsOf(FRUITS)} onChange={({ value }) => set({ fruit: value })} />
      <label htmlFor="toppings">Toppings</label>
      <Select
        inputId="toppings"
        isMulti
        options={optionsOf(TOPPINGS)}
        onChange={(chosen) => set({ toppings: chosen.map(({ value }) => value) })}
      />
      <label htmlFor="country">Country</label>
      <AsyncSelect inputId="country" loadOptions={slowly} onChange={({ value }) => set({ country: value })} />
    </div>
  );
});
