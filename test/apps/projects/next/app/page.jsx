import Basket from './basket.jsx';

export default function Shop() {
  return (
    <main>
      <h1>Shop</h1>
      <Basket />
    </main>
  );
}
