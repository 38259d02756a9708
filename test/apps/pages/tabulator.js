import { TabulatorFull } from 'tabulator-tables';
import 'tabulator-tables/dist/css/tabulator.css';
import { ORDERS } from './shared/data.js';

const table = new TabulatorFull(document.querySelector('main').appendChild(document.createElement('div')), {
  height: 500,
  data: ORDERS,
  columns: [
    { title: 'Id', field: 'id' },
    { title: 'Customer', field: 'customer', editor: 'input', width: 200 },
    { title: 'Amount', field: 'amount' },
  ],
});

window.model = () => ({
  sort: table.getSorters().map(({ field, dir }) => `${field} ${dir}`),
  edited: table.getEditedCells().map((cell) => [cell.getData().id, cell.getValue()]),
});
