import type { TemplateResult } from 'lit';
import { clamp, resizeHandle } from './resize-handle.ts';

export const WIDTH = { min: 380, usual: 640, max: 1400 };
/** A drag that aims for the minimum may overshoot by this much without closing the panel. */
const OVERSHOOT_PIXELS = 8;

interface Resizable extends HTMLElement {
  width: number;
  toggle(open: boolean): void;
  requestUpdate(): void;
}

/** The panel's width, and the edge with which the person changes it. */
export class PanelWidth {
  #dragged: number | undefined;

  constructor(private readonly panel: Resizable) {}

  get pixels(): number {
    return clamp(this.#dragged ?? (this.panel.width || WIDTH.usual), WIDTH.min, WIDTH.max);
  }

  /** Whether the panel closes if its edge is dropped where it is now. */
  get isClosing(): boolean {
    return this.#dragged !== undefined && isPastMinimum(this.#dragged);
  }

  render(): TemplateResult {
    return resizeHandle({
      label: 'Panel width',
      orientation: 'vertical',
      ...WIDTH,
      value: this.pixels,
      measure: () => this.panel.offsetWidth,
      resize: (size, phase) => this.#resize(size, phase),
    });
  }

  #resize(size: number, phase: 'dragging' | 'dropped' | 'stepped'): void {
    const { panel } = this;
    this.#dragged = phase === 'dragging' ? size : undefined;
    panel.requestUpdate();
    if (phase === 'dragging') return;
    if (phase === 'dropped' && isPastMinimum(size) && size < panel.offsetWidth) return panel.toggle(false);
    panel.width = clamp(size, WIDTH.min, WIDTH.max);
    panel.dispatchEvent(new Event('porthole-resize', { bubbles: true }));
  }
}

const isPastMinimum = (width: number) => width < WIDTH.min - OVERSHOOT_PIXELS;
