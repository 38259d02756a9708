// Apart from the schemas, so that a panel can keep to them without carrying a parser.
export const MAX_WORDS_CHARS = 100_000;
export const MAX_PASTE_CHARS = 4_000_000;
export const MAX_FILES = 100;
export const MAX_ROOM_PIXELS = 8_000;
