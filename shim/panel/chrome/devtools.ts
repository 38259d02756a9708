import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { Shell } from '../common/shell.ts';
import { clamp, grip } from './resize-handle.ts';

const HEIGHT = { min: 120, usual: 320, max: 2_000 };

const markLoaded = ({ target }: Event) => target instanceof Element && target.classList.add('loaded');

/** Chromium's own DevTools, in a frame below the page. It inspects whichever tab is on show. */
export class DevTools {
  isOpen = false;
  #height = HEIGHT.usual;

  constructor(private readonly shell: Shell) {}

  toggle(): void {
    this.isOpen = !this.isOpen;
    this.report();
    void this.shell.redraw();
  }

  report(): void {
    this.shell.link.send({ type: 'devtools', open: this.isOpen });
  }

  /** The gateway ends an inspection when its page goes out of sight, so the frame goes too, and is made afresh. */
  render(isInSight: boolean): unknown {
    const { link } = this.shell;
    const { tab } = link;
    if (!this.isOpen || !tab || !link.isConnected) return nothing;
    const source = link.urlOf('devtools/devtools_app.html');
    const bridge = link.urlOf(`inspect/${tab.id}`);
    source.search = `ws=${bridge.host}${bridge.pathname}`;
    const frame = html`<iframe
      title="DevTools"
      src=${source.href}
      allow="clipboard-write"
      @load=${markLoaded}
    ></iframe>`;
    return html`<div class="devtools" .style=${`flex-basis: ${this.#height}px`}>
      ${grip({
        label: 'DevTools height',
        orientation: 'horizontal',
        ...HEIGHT,
        value: this.#height,
        measure: () => this.shell.find('.devtools')?.offsetHeight ?? this.#height,
        resize: (size) => {
          this.#height = clamp(size, HEIGHT.min, HEIGHT.max);
          void this.shell.redraw();
        },
      })}
      <span class="spinner"></span>
      ${isInSight ? keyed(source.href, frame) : nothing}
    </div>`;
  }
}
