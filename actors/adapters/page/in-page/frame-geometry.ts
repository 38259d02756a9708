import type { Point } from './geometry.ts';
import { lineageOf } from './tree.ts';

/** Maps points from a child frame's viewport to this document's, allowing for scale and rotation. */
export function outOfFrame(frame: Element, points: Point[]): Point[] {
  if (!(frame instanceof HTMLElement)) return points;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const left = frame.clientLeft + parseFloat(paddingLeft) - frame.offsetWidth / 2;
  const top = frame.clientTop + parseFloat(paddingTop) - frame.offsetHeight / 2;
  // For any transform origin, a box's centre maps to the centre of its bounding rectangle.
  const { x, y, width, height } = frame.getBoundingClientRect();
  const { a, b, c, d } = transformOf(frame);
  const matrix = new DOMMatrix([a, b, c, d, x + width / 2, y + height / 2]).scale(frame.currentCSSZoom);
  return points.map((point) => {
    const mapped = matrix.transformPoint({ x: point.x + left, y: point.y + top });
    return { x: mapped.x, y: mapped.y };
  });
}

function transformOf(element: Element): DOMMatrix {
  return lineageOf(element).reduce((inner, each) => {
    const { transform, rotate, scale } = getComputedStyle(each);
    const [scaleX = 1, scaleY = scaleX] = scale === 'none' ? [] : scale.split(' ').map(Number);
    const own = new DOMMatrix().rotate(rotate.includes(' ') ? 0 : parseFloat(rotate) || 0).scale(scaleX, scaleY);
    return own.multiply(new DOMMatrix(transform)).multiply(inner);
  }, new DOMMatrix());
}
