import { lineageOf } from './tree.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export function boxAround(points: Point[]): Box {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

export const cornersOf = ({ x, y, width, height }: Box): Point[] => [
  { x, y },
  { x: x + width, y },
  { x, y: y + height },
  { x: x + width, y: y + height },
];

export function intersection(one: Box, other: Box): Box | undefined {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const width = Math.min(one.x + one.width, other.x + other.width) - x;
  const height = Math.min(one.y + one.height, other.y + other.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

export const viewportBox = (): Box => ({ x: 0, y: 0, width: innerWidth, height: innerHeight });

/** Where points in a frame's viewport lie in this document's, however the frame is scaled or turned. */
export function outOfFrame(frame: Element, points: Point[]): Point[] {
  if (!(frame instanceof HTMLElement)) return points;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const left = frame.clientLeft + parseFloat(paddingLeft) - frame.offsetWidth / 2;
  const top = frame.clientTop + parseFloat(paddingTop) - frame.offsetHeight / 2;
  // Whatever the transform's origin, the middle of a box stays the middle of the rectangle around it.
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
