/** The report's style sheet. Its colours are the panel's. */
export const STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f6f8, #16171a);
  --card: light-dark(#fff, #202125);
  --text: light-dark(#1c1d21, #ececf0);
  --muted: light-dark(#5d6069, #a6a8b1);
  --line: light-dark(#0000001c, #ffffff1f);
  --accent: light-dark(#6440dc, #b19cff);
  --person: light-dark(#0a5fc8, #7ab6ff);
  --good: light-dark(#14733a, #5ad186);
  --warn: light-dark(#955400, #f5b553);
  --bad: light-dark(#bb2828, #ff948b);
  --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'Liberation Mono', monospace;
  background: var(--page);
  color: var(--text);
  font: 15px/1.45 system-ui, sans-serif;
  -webkit-text-size-adjust: 100%;
}
* { box-sizing: border-box; margin: 0 }
body { max-width: 820px; margin: auto; padding: 40px 28px; overflow-wrap: anywhere }
ol, ul { padding: 0; list-style: none }
button { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: start; cursor: pointer }
a { color: inherit; text-underline-offset: 2px }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; border-radius: 4px }
.clean { --tone: var(--good) }
.problems { --tone: var(--warn) }
.failed { --tone: var(--bad) }

header { display: grid; gap: 20px; margin-bottom: 28px }
h1 { font-size: 30px; line-height: 1.2; letter-spacing: -0.02em }
.facts { display: flex; flex-wrap: wrap; gap: 0 16px; margin-top: 6px; color: var(--muted) }
.verdict {
  display: flex; gap: 14px; align-items: center; padding: 14px 18px; border-radius: 12px;
  border: 1px solid color-mix(in srgb, var(--tone) 35%, transparent);
  background: color-mix(in srgb, var(--tone) 9%, var(--card));
}
.verdict svg {
  flex: none; width: 34px; border-radius: 50%; background: var(--tone);
  fill: none; stroke: var(--card); stroke-width: 2.2; stroke-linecap: round; stroke-linejoin: round;
}
.verdict h2 { font-size: 17px; line-height: 1.3 }
.verdict ul { display: flex; flex-wrap: wrap; gap: 0 16px; margin-top: 2px; color: var(--muted); font-size: 14px }
.verdict .trouble { color: var(--tone); font-weight: 600 }

main h2 { margin: 28px 0 10px; color: var(--muted); font-size: 13px; letter-spacing: 0.05em; text-transform: uppercase }
main h2:first-child { margin-top: 0 }
main > * { min-width: 0 }
.film { position: sticky; top: 0; z-index: 1; margin: -8px -4px 12px; padding: 8px 4px; background: var(--page) }
video { display: block; width: 100%; height: auto; max-height: 42vh; border-radius: 12px; background: var(--card); box-shadow: 0 0 0 1px var(--line) }
.film p { display: none; margin-top: 10px; color: var(--muted); font-size: 13px }

.steps { display: grid; gap: 8px }
.steps > li {
  display: grid; grid-template-columns: auto minmax(0, 1fr) auto; align-items: start; padding: 12px 14px;
  border: 1px solid var(--line); border-radius: 12px; background: var(--card); scroll-margin: 16px; break-inside: avoid;
}
.filmed .steps > li { scroll-margin-top: calc(42vh + 28px) }
.steps > [data-at] { cursor: pointer }
.steps > [data-at]:hover, .steps > :target { border-color: color-mix(in srgb, var(--accent) 55%, transparent) }
.steps > [aria-current] { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent) }
.number {
  min-width: 26px; margin-right: 12px; padding: 0 6px; border-radius: 13px; text-align: center; white-space: nowrap;
  background: color-mix(in srgb, var(--text) 9%, transparent); font-size: 13px; font-weight: 600; line-height: 26px;
}
[aria-current] .number { background: var(--accent); color: var(--card) }
:is(.problems, .failed) > .number { background: var(--tone); color: var(--card) }
h3 { padding-top: 2px; font: inherit }
q { quotes: '“' '”'; unicode-bidi: isolate }
h3 q { font-weight: 600 }
.said p { display: flex; flex-wrap: wrap; gap: 10px; margin-top: 1px; color: var(--muted); font-size: 13px }
.plain .said { display: flex; justify-content: space-between; align-items: baseline; gap: 16px }
.plain .said p { flex: none }
.author { color: var(--person); font-weight: 600 }
.at::before {
  content: ''; display: inline-block; width: 7px; height: 8px; margin-right: 5px;
  background: currentColor; clip-path: polygon(0 0, 100% 50%, 0 100%);
}
.picture { margin-left: 14px; cursor: zoom-in }
.picture img { display: block; width: 112px; height: 63px; object-fit: cover; object-position: top; border-radius: 6px; box-shadow: 0 0 0 1px var(--line) }

dl { grid-column: 2 / -1; display: grid; gap: 2px; margin-top: 8px; font-size: 13px }
dl div { display: grid; grid-template-columns: 76px minmax(0, 1fr); align-items: baseline }
dt { color: var(--muted) }
dd { grid-column: 2; font: 12.5px/1.55 var(--mono) }
:is(.event, .failure) dd { font: inherit }
.appeared dt { color: var(--good) }
.went dd { color: var(--muted) }
dl :is(.failure, .problem, .late) {
  margin: 0 0 2px -8px; padding: 5px 8px; border-radius: 6px; background: color-mix(in srgb, var(--tone) 10%, transparent);
}
:is(.failure, .problem, .late) dt { color: var(--tone); font-weight: 600 }

.notes { display: grid; gap: 4px; margin-bottom: 10px; padding-left: 18px; list-style: disc; font-size: 14px }
details { border: 1px solid var(--line); border-radius: 12px; background: var(--card) }
summary { padding: 12px 16px; cursor: pointer }
code, pre { font: 12.5px/1.55 var(--mono) }
summary code { font-size: 14px; font-weight: 600 }
pre { padding: 14px 16px; border-top: 1px solid var(--line); white-space: pre-wrap }
footer { margin-top: 36px; color: var(--muted); font-size: 13px }

dialog { max-width: 96vw; max-height: 96vh; margin: auto; padding: 0; border: 0; border-radius: 12px; background: var(--card); color: inherit }
dialog::backdrop { background: #000b }
dialog form { display: flex; justify-content: space-between; gap: 24px; padding: 10px 16px }
dialog button { flex: none; color: var(--accent); font-weight: 600 }
dialog img { display: block; width: auto; height: auto; max-width: 96vw; max-height: calc(96vh - 44px); margin: auto }

@media (min-width: 1000px) {
  .filmed { max-width: 1520px; padding-inline: 40px }
  .filmed :is(header, main) { display: grid; grid-template-columns: minmax(0, 7fr) minmax(440px, 5fr); gap: 32px; align-items: start }
  .filmed header { align-items: center }
  .film { top: 24px; margin: 0; padding: 0 }
  .film p { display: block }
  video { max-height: calc(100vh - 90px) }
  .filmed .steps > li { scroll-margin-top: 24px }
}
@media (max-width: 560px) {
  body { padding: 24px 14px }
  h1 { font-size: 24px }
  .picture img { width: 72px; height: 46px }
  dl { grid-column: 1 / -1; padding-left: 4px }
}
@media (prefers-reduced-motion: no-preference) { :root { scroll-behavior: smooth } }
@media (forced-colors: active) { .steps > [aria-current] { outline: 2px solid Highlight } }
@media print { .film { display: none } .filmed :is(header, main) { display: block } }
`;
