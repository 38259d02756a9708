// A sixth of all that runs in a page, and seldom needed, so it is sent only when it is.
export { default } from 'turndown';
