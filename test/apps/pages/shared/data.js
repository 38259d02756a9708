// What the pages list.
const numbered = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index}`);

export const COUNTRIES = numbered('Country', 200);
export const CONTACTS = numbered('Contact', 1000);
export const TOPPINGS = ['Ham', 'Olives', 'Basil', 'Onion', 'Mushrooms'];
export const FRUITS = ['Apple', 'Apricot', 'Banana', 'Cherry', 'Grape', 'Mango', 'Pear', 'Pineapple', 'Plum'];

/** The amounts are all different, and in no order. */
export const ORDERS = numbered('Customer', 500).map((customer, id) => ({
  id,
  customer,
  amount: 1000 + ((id * 37 + 11) % 500),
  note: '',
}));

export const SOURCE = numbered('step', 300)
  .map((step, index) => `const step${index} = run('${step}');`)
  .join('\n');

export const optionsOf = (labels) => labels.map((label) => ({ label, value: label }));
