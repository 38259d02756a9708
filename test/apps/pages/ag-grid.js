import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
import { ORDERS } from './shared/data.js';

ModuleRegistry.registerModules([AllCommunityModule]);
const main = document.querySelector('main');
main.style.height = '500px';
const grid = createGrid(main, {
  rowData: ORDERS,
  columnDefs: [{ field: 'id' }, { field: 'customer', editable: true }, { field: 'amount' }, { field: 'note' }],
});

window.model = () => ({
  sort: grid.getColumnState().flatMap(({ colId, sort }) => (sort ? `${colId} ${sort}` : [])),
  edited: ORDERS.filter(({ id, customer }) => customer !== `Customer ${id}`).map(({ id, customer }) => [id, customer]),
});
