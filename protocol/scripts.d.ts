/**
 * `import source from './main.ts?script'` yields that module, bundled, as the text of a classic script that leaves its exports in `var
 * script`. Use it for code that runs elsewhere, as in a page. `bundle-script.mjs` does the bundling.
 */
declare module '*?script' {
  const source: string;
  export default source;
}
