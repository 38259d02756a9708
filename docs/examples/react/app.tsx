import 'porthole-browser/panel';
import type { PanelState, PortholePanel } from 'porthole-browser/panel';
import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';

type PanelListener = (event: Event & { target: PortholePanel }) => void;

declare module 'react' {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- React's types have no other way to add an element.
  namespace JSX {
    interface IntrinsicElements {
      'porthole-globe': { for?: string };
      'porthole-panel': Partial<Pick<PortholePanel, 'id' | 'src' | 'width' | 'theme'>> & {
        'onporthole-change'?: PanelListener;
        'onporthole-resize'?: PanelListener;
      };
    }
  }
}

function App({ src }: { src: string }) {
  const [state, setState] = useState<PanelState>();
  const [width, setWidth] = useState(640);
  return (
    <div style={{ display: 'flex', height: '100vh' }}>
      <main style={{ flex: 1, padding: 16 }}>
        <h1>My app</h1>
        <p>Open tabs: {state?.tabs.length ?? 0}</p>
        <porthole-globe />
      </main>
      <porthole-panel
        src={src}
        width={width}
        onporthole-change={({ target }) => setState(target.state)}
        onporthole-resize={({ target }) => setWidth(target.width)}
      />
    </div>
  );
}

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App src={decodeURIComponent(location.hash.slice(1))} />
  </StrictMode>,
);
