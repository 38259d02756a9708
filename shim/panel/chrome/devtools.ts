import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { DEVTOOLS_CLOSE } from '../../../protocol/devtools.ts';
import type { Shell } from '../common/shell.ts';
import { clamp, resizeHandle } from './resize-handle.ts';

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

  /** Keys that are pressed in the frame do not reach the panel, so the frame posts F12. */
  readonly closeOnRequest = ({ source, data }: MessageEvent): void => {
    const frame = this.shell.find('.devtools iframe');
    if (!(frame instanceof HTMLIFrameElement) || source !== frame.contentWindow || data !== DEVTOOLS_CLOSE) return;
    this.shell.focusPage();
    this.toggle();
  };

  report(): void {
    this.shell.gateway.send({ type: 'devtools', open: this.isOpen });
  }

  /** The gateway disconnects DevTools when its page is hidden, so the frame is removed too, and created again later. */
  render(isInSight: boolean): unknown {
    const { gateway } = this.shell;
    const { tab } = gateway;
    if (!this.isOpen || !tab || !gateway.isConnected) return nothing;
    const source = new URL(gateway.urlOf('devtools/devtools_app.html').pathname, gateway.devToolsOrigin);
    const bridge = gateway.urlOf(`inspect/${tab.id}`);
    source.search = `ws=${bridge.host}${bridge.pathname}`;
    const frame = html`<iframe
      title="DevTools"
      src=${source.href}
      allow="clipboard-write"
      @load=${markLoaded}
    ></iframe>`;
    return html`<div class="devtools" .style=${`flex-basis: ${this.#height}px`}>
      ${resizeHandle({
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
