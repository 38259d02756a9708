import { useState } from 'react';
import { createPortal } from 'react-dom';

export function Combobox({ label, options, value, onChange }) {
  const [isOpen, setOpen] = useState(false);
  const choose = (option) => {
    onChange(option);
    setOpen(false);
  };
  const list = (
    <ul role="listbox">
      {options.map((option) => (
        <li key={option} role="option" onClick={() => choose(option)}>
          {option}
        </li>
      ))}
    </ul>
  );
  return (
    <>
      <button role="combobox" aria-label={label} aria-expanded={isOpen} onPointerDown={() => setOpen(!isOpen)}>
        {value || 'Choose'}
      </button>
      {isOpen && createPortal(list, document.body)}
    </>
  );
}
