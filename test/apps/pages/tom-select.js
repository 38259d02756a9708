import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.css';
import { COUNTRIES, TOPPINGS } from './shared/data.js';

const options = (labels) => labels.map((label) => `<option>${label}</option>`).join('');
document.querySelector('main').innerHTML = `
  <label for="country">Country</label><select id="country"><option value=""></option>${options(COUNTRIES)}</select>
  <label for="toppings">Toppings</label><select id="toppings" multiple>${options(TOPPINGS)}</select>`;
const country = new TomSelect('#country');
const toppings = new TomSelect('#toppings');

window.model = () => ({ country: country.getValue(), toppings: toppings.getValue() });
