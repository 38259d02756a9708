import { createElement, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

export const mount = (App) => createRoot(document.querySelector('main')).render(createElement(App));

/** React state that `window.model()` returns. The setter merges. */
export function useModel(initial) {
  const [model, setModel] = useState(initial);
  useEffect(() => void (window.model = () => model), [model]);
  return [model, (change) => setModel((before) => ({ ...before, ...change }))];
}
