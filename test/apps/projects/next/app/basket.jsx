'use client';

import { useEffect, useState } from 'react';
import { pay } from './actions.js';

export default function Basket() {
  const [count, setCount] = useState(0);
  const [coupon] = useState();
  useEffect(() => void (window.model = () => ({ count })), [count]);
  return (
    <>
      <p>{`In the basket: ${count}`}</p>
      <button onClick={() => setCount(count + 1)}>Add one</button>
      <button onClick={() => setCount(count - coupon.discount)}>Apply coupon</button>
      <button onClick={() => pay()}>Pay</button>
    </>
  );
}
