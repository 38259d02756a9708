// An `<area>` has no box of its own, so its box is computed from the image that uses its map.

export function imageOf(area: Element): HTMLImageElement | undefined {
  const map = area instanceof HTMLAreaElement && area.closest('map');
  return map ? [...document.images].find(({ useMap }) => useMap === `#${map.name || map.id}`) : undefined;
}

export function areasOf(image: HTMLImageElement): HTMLAreaElement[] {
  return image.useMap ? [...document.querySelectorAll('area')].filter((area) => imageOf(area) === image) : [];
}

export function boxesOfArea(area: HTMLAreaElement): DOMRect[] {
  const picture = imageOf(area)?.getBoundingClientRect();
  if (!picture?.width) return [];
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  if (numbers.length < 3) return [picture];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [corners.filter((_, at) => at % 2 === 0), corners.filter((_, at) => at % 2 === 1)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(picture.x + left, picture.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}
