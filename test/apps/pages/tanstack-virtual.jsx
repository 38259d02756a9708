import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef } from 'react';
import { CONTACTS } from './shared/data.js';
import { mount, useModel } from './shared/mount.js';

// As in the library's own example, the rows have no ARIA counts: only the scroll height shows that there are more.
mount(function App() {
  const [model, set] = useModel({ opened: null });
  const scroller = useRef(null);
  const list = useVirtualizer({
    count: CONTACTS.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 35,
  });
  return (
    <section ref={scroller} aria-label="Contacts" style={{ height: 400, width: 360, overflow: 'auto' }}>
      <div style={{ height: list.getTotalSize(), position: 'relative' }}>
        {list.getVirtualItems().map(({ index, size, start }) => (
          <div key={index} style={{ position: 'absolute', top: 0, height: size, transform: `translateY(${start}px)` }}>
            <button aria-pressed={model.opened === CONTACTS[index]} onClick={() => set({ opened: CONTACTS[index] })}>
              {CONTACTS[index]}
            </button>
          </div>
        ))}
      </div>
    </section>
  );
});
