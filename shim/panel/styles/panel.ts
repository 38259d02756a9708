import { barStyles } from './bar.ts';
import { controlStyles } from './controls.ts';
import { findStyles } from './find.ts';
import { frameStyles } from './frame.ts';
import { noteStyles } from './notes.ts';
import { menuStyles } from './menu.ts';
import { overlayStyles } from './overlays.ts';
import { popoverStyles } from './popovers.ts';
import { questionStyles } from './questions.ts';
import { pageAreaStyles } from './page-area.ts';
import { theme } from './theme.ts';
import { waitingStyles } from './waiting.ts';

export const panelStyles = [
  theme,
  controlStyles,
  frameStyles,
  barStyles,
  popoverStyles,
  menuStyles,
  pageAreaStyles,
  overlayStyles,
  findStyles,
  questionStyles,
  waitingStyles,
  noteStyles,
];
