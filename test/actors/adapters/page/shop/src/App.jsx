import { useState } from 'react';
import { Combobox } from './Combobox.jsx';
import { totalOf } from './total.js';

const PRODUCTS = [
  { name: 'Kettle', price: { amount: 30 } },
  { name: 'Teapot', price: { amount: 18 }, featured: true },
];

export function App() {
  const [cart, setCart] = useState([]);
  const [country, setCountry] = useState('');
  const [notice, setNotice] = useState('');

  async function order() {
    const response = await fetch('/api/order', { method: 'POST', body: JSON.stringify({ contry: country }) });
    setNotice(response.ok ? 'Order placed' : 'Something went wrong');
  }

  return (
    <main>
      <h1>Shop</h1>
      <div className="cards">
        {PRODUCTS.map((product) => (
          <div
            key={product.name}
            className={product.featured ? 'card featured' : 'card'}
            onClick={() => setCart([...cart, product])}
          >
            {product.name}
          </div>
        ))}
      </div>
      <p>{cart.length} in the cart</p>
      <Combobox label="Country" options={['France', 'Niger', 'Nigeria']} value={country} onChange={setCountry} />
      <button onClick={() => setNotice(`Total: ${totalOf(cart)}`)}>Total</button>
      <button onClick={order}>Order</button>
      {notice && <p role="status">{notice}</p>}
    </main>
  );
}
