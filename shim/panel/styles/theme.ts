import { css } from 'lit';

/** A host app sets the `--porthole-` variables; the short names are private to each element. */
export const theme = css`
  :host {
    color-scheme: light dark;
    --accent: var(--porthole-accent, light-dark(#0a66d6, #5aa4ff));
    --on-accent: var(--porthole-on-accent, light-dark(#fff, #06172e));
    --agent: var(--porthole-agent, #7a55f0);
    --attention: var(--porthole-attention, #f0a020);
    --chrome: var(--porthole-chrome, light-dark(#f4f4f6, #26272b));
    --surface: var(--porthole-surface, light-dark(#fff, #1b1c1f));
    --raised: var(--porthole-raised, light-dark(#fff, #36373c));
    --text: var(--porthole-text, light-dark(#1c1d21, #ececf0));
    --muted: var(--porthole-muted, light-dark(#63666f, #a6a8b1));
    --line: var(--porthole-line, light-dark(#0000001c, #ffffff1c));
    --radius: var(--porthole-radius, 8px);
    --good: light-dark(#17803d, #5ad186);
    --bad: light-dark(#c62f2f, #ff8a80);
    --tint: color-mix(in srgb, var(--text) 6%, transparent);
    --hover: color-mix(in srgb, var(--text) 11%, transparent);
    --shadow: 0 0 0 1px var(--line), 0 10px 32px light-dark(#0000002b, #00000080);
    --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'Liberation Mono', monospace;
    color: var(--text);
    font: 13px/1.4 var(--porthole-font, system-ui, sans-serif);
    letter-spacing: normal;
    text-align: start;
    -webkit-font-smoothing: antialiased;
  }
  :host([theme='light']) {
    color-scheme: light;
  }
  :host([theme='dark']) {
    color-scheme: dark;
  }
  * {
    box-sizing: border-box;
    scrollbar-width: thin;
  }
  h1,
  h2,
  h3,
  p,
  pre,
  dl,
  dd {
    margin: 0;
  }
  strong {
    font-weight: 600;
  }
  ::placeholder {
    color: var(--muted);
  }
  @media (prefers-reduced-motion: reduce) {
    *,
    ::before,
    ::after {
      animation: none !important;
      transition: none !important;
    }
  }
`;
