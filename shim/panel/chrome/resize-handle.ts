import { html, type TemplateResult } from 'lit';

const STEP_PIXELS = 20;

interface ResizeHandle {
  label: string;
  /** The resized element is to the right of a vertical handle, and below a horizontal one. */
  orientation: 'vertical' | 'horizontal';
  min: number;
  max: number;
  value: number;
  /** The size on screen, which a small window may have made less than `value`. */
  measure: () => number;
  /** `size` may be out of bounds. */
  resize: (size: number, phase: 'dragging' | 'dropped' | 'stepped') => void;
}

/** An edge that is dragged, or moved with the arrow keys. */
export function resizeHandle({ label, orientation, min, max, value, measure, resize }: ResizeHandle): TemplateResult {
  const isVertical = orientation === 'vertical';
  const along = ({ clientX, clientY }: PointerEvent) => (isVertical ? clientX : clientY);

  function drag(start: PointerEvent): void {
    const edge = start.currentTarget;
    if (start.button !== 0 || !(edge instanceof HTMLElement)) return;
    start.preventDefault();
    edge.setPointerCapture(start.pointerId);
    const [over, from] = [new AbortController(), measure()];
    let size = from;
    const move = (event: PointerEvent) => resize((size = Math.round(from + along(start) - along(event))), 'dragging');
    const drop = () => {
      over.abort();
      resize(size, 'dropped');
    };
    edge.addEventListener('pointermove', move, { signal: over.signal });
    edge.addEventListener('lostpointercapture', drop, { signal: over.signal });
  }

  function step(event: KeyboardEvent): void {
    const [grow, shrink] = isVertical ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown'];
    const sizes = { [grow]: measure() + STEP_PIXELS, [shrink]: measure() - STEP_PIXELS, Home: min, End: max };
    const size = new Map(Object.entries(sizes)).get(event.key);
    if (size === undefined) return;
    event.preventDefault();
    resize(size, 'stepped');
  }

  return html`<div
    class="resize-handle ${orientation}"
    role="separator"
    tabindex="0"
    aria-label=${label}
    aria-orientation=${orientation}
    aria-valuemin=${min}
    aria-valuemax=${max}
    aria-valuenow=${value}
    @pointerdown=${drag}
    @keydown=${step}
  ></div>`;
}

export const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(value, max));
