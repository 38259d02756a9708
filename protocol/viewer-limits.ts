// Separate from the schemas, so that a panel can respect these limits without bundling zod.
export const MAX_WORDS_CHARS = 100_000;
export const MAX_PASTE_CHARS = 4_000_000;
export const MAX_PASTED_IMAGE_BYTES = 12_000_000;
/** A folder counts as one towards `MAX_FILES`, and each file in it towards `MAX_FILES_IN_FOLDERS`. */
export const MAX_FILES = 100;
export const MAX_FILES_IN_FOLDERS = 5_000;
export const MAX_UPLOAD_MEGABYTES = 500;
export const MAX_ROOM_PIXELS = 8_000;
export const MAX_NOTE_CHARS = 2_000;
export const MAX_MARKS = 5;
export const MAX_QUERY_CHARS = 1_000;
export const ZOOM_LEVELS = [0.5, 2 / 3, 0.75, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4];
