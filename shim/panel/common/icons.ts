import { html, type TemplateResult } from 'lit';

const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 16. */
const PATHS = {
  back: 'M10 3 5 8l5 5',
  forward: 'm6 3 5 5-5 5',
  reload: 'M13 8.5A5 5 0 1 1 8 3.5h2.5M8.5 1.2l2.4 2.3-2.4 2.3',
  reopen: 'M5.5 2.5 2.5 5.5l3 3M2.8 5.5h6.7a4 4 0 0 1 0 8H6',
  more: `${circle(8, 3.2, 0.5)}${circle(8, 8, 0.5)}${circle(8, 12.8, 0.5)}`,
  up: 'm3.5 10 4.5-4.5 4.5 4.5',
  down: 'm3.5 6 4.5 4.5L12.5 6',
  minus: 'M3 8h10',
  zoom: `${circle(7, 7, 4.75)}m8.2 3.4 3.3 3.4M5 7h4M7 5v4`,
  panel: 'M3 3h10a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1Zm5.5 0v10',
  phone: 'M5.5 1.8h5a1 1 0 0 1 1 1v10.4a1 1 0 0 1-1 1h-5a1 1 0 0 1-1-1V2.8a1 1 0 0 1 1-1ZM7.3 12h1.4',
  tablet: 'M3.8 1.8h8.4a1 1 0 0 1 1 1v10.4a1 1 0 0 1-1 1H3.8a1 1 0 0 1-1-1V2.8a1 1 0 0 1 1-1ZM7 12h2',
  close: 'm4.5 4.5 7 7m0-7-7 7',
  plus: 'M8 3v10M3 8h10',
  share: 'M8 10V1.8M5.5 4 8 1.5 10.5 4M5.5 6.5H4.5a1 1 0 0 0-1 1v6a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1v-6a1 1 0 0 0-1-1h-1',
  code: 'M5 4.5 1.5 8 5 11.5m6-7L14.5 8 11 11.5M9.2 3 6.8 13',
  settings: `M2 4.5h6.5m3.5 0h2M2 11.5h2m3.5 0H14${circle(10.25, 4.5, 1.75)}${circle(5.75, 11.5, 1.75)}`,
  download: `${circle(8, 8, 6.25)}M8 4.8v6M5.5 8.5 8 11l2.5-2.5`,
  globe: `${circle(8, 8, 6.25)}M1.8 8h12.4M8 1.75c-3.6 3.3-3.6 9.2 0 12.5 3.6-3.3 3.6-9.2 0-12.5`,
  search: `${circle(7, 7, 4.25)}m7.4 3.1 3.4 3.4`,
  lock: 'M4.5 7h7a1 1 0 0 1 1 1v5a1 1 0 0 1-1 1h-7a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1Zm1 0V4.8a2.5 2.5 0 0 1 5 0V7',
  warning: 'M7.1 2.5a1 1 0 0 1 1.8 0l5.4 9.6a1 1 0 0 1-.9 1.4H2.6a1 1 0 0 1-.9-1.4ZM8 6v3.2m0 2v.1',
  laptop: 'M3 11V4.5a1 1 0 0 1 1-1h8a1 1 0 0 1 1 1V11M1.5 12.5h13',
  target: `${circle(8, 8, 4.5)}M8 1.5v3.5m0 6v3.5M1.5 8H5m6 0h3.5`,
  file: 'M9 1.8H4.5a1 1 0 0 0-1 1v10.4a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.3Zm0 0v3.5h3.5',
  check: 'm3.5 8.5 3 3 6-7',
  moon: 'M13.3 9.8A5.7 5.7 0 0 1 6.2 2.7a5.7 5.7 0 1 0 7.1 7.1Z',
  folder: 'M2 4.5a1 1 0 0 1 1-1h3l1.5 1.5H13a1 1 0 0 1 1 1v5.5a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1Z',
  pointer: 'm3.5 2.5 9.5 5-4.2 1.3L7.5 13Z',
  keyboard:
    'M2.5 4h11a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1h-11a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1Zm2 2.7h.1m2.2 0h.1m2.2 0h.1m2.2 0h.1M5.5 9.5h5',
  eye: `M1.5 8c3-5.7 10-5.7 13 0-3 5.7-10 5.7-13 0Z${circle(8, 8, 1.75)}`,
  clock: `${circle(8, 8, 6.25)}M8 4.5V8l2.3 1.5`,
  flag: 'M3.5 14V2.5h9l-2 3.2 2 3.3h-9',
  note: 'M3 2.5h10a1 1 0 0 1 1 1V10a1 1 0 0 1-1 1H7.5L4.5 13.8V11H3a1 1 0 0 1-1-1V3.5a1 1 0 0 1 1-1Zm2 3h6M5 8h3.5',
  trash: 'M2.5 4h11M6 4V2.3h4V4M4 4l.5 8.8a1 1 0 0 0 1 .9h5a1 1 0 0 0 1-.9L12 4M6.7 6.7V11m2.6-4.3V11',
  print: 'M4.5 5.5V2h7v3.5m-7 6H3a1 1 0 0 1-1-1v-4a1 1 0 0 1 1-1h10a1 1 0 0 1 1 1v4a1 1 0 0 1-1 1h-1.5m-7-2h7V14h-7Z',
  pin: `M8 14.3c-3-3-4.5-5.5-4.5-7.8a4.5 4.5 0 0 1 9 0c0 2.3-1.5 4.8-4.5 7.8Z${circle(8, 6.5, 1.5)}`,
  bell: 'M2.8 11.5h10.4L12 9.5V6a4 4 0 0 0-8 0v3.5Zm3.8 2.2a1.8 1.8 0 0 0 2.8 0',
  activity: 'M1.5 8.5h3l2-5.5 3 10 2-4.5h3',
};

export type IconName = keyof typeof PATHS;

export const icon = (name: IconName): TemplateResult =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
