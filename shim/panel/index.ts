// The package's `./panel` export. Importing it defines <porthole-panel> and <porthole-globe>.
import { PortholeGlobe } from './globe.ts';
import { PortholePanel } from './panel.ts';

export { PortholeGlobe, PortholePanel };
export type { PanelState, TabState } from '../../protocol/panel-state.ts';

declare global {
  interface HTMLElementTagNameMap {
    'porthole-panel': PortholePanel;
    'porthole-globe': PortholeGlobe;
  }
}

if (!customElements.get('porthole-panel')) customElements.define('porthole-panel', PortholePanel);
if (!customElements.get('porthole-globe')) customElements.define('porthole-globe', PortholeGlobe);
