import type { Script } from '../programs/fonts.ts';

/** Debian's smallest package that draws each script well. */
const DEBIAN_PACKAGE_OF: Record<Script, string> = {
  Latin: 'fonts-liberation',
  Han: 'fonts-wqy-microhei',
  Hiragana: 'fonts-wqy-microhei',
  Katakana: 'fonts-wqy-microhei',
  Hangul: 'fonts-wqy-microhei',
  Devanagari: 'fonts-lohit-deva',
  Bengali: 'fonts-lohit-beng-bengali',
  Gurmukhi: 'fonts-lohit-guru',
  Gujarati: 'fonts-lohit-gujr',
  Oriya: 'fonts-lohit-orya',
  Tamil: 'fonts-lohit-taml',
  Telugu: 'fonts-lohit-telu',
  Kannada: 'fonts-lohit-knda',
  Malayalam: 'fonts-lohit-mlym',
  Sinhala: 'fonts-lklug-sinhala',
  Arabic: 'fonts-hosny-amiri',
  Hebrew: 'fonts-dejavu-core',
  Thai: 'fonts-tlwg-loma-otf',
  Emoji: 'fonts-noto-color-emoji',
};

export const debianFontPackages = (scripts: readonly Script[]): string[] => [
  ...new Set(scripts.map((script) => DEBIAN_PACKAGE_OF[script])),
];
