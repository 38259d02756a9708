/** Surrounds the id of an `iframe` in text, for the host to put the frame's own text there. */
export const FRAME_MARK = '\ufdd0';
