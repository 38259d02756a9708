import { css } from 'lit';

/** The page, and its placeholders. */
export const pageAreaStyles = css`
  .page-area {
    position: relative;
    flex: 1 1 0;
    min-height: 100px;
    overflow: clip;
    background: var(--surface);
  }
  .view,
  .placeholder,
  .overlays,
  .ring,
  .scrim {
    position: absolute;
    inset: 0;
  }
  .view {
    overflow: clip;
    touch-action: none;
    user-select: none;
  }
  .view.pinned {
    background: color-mix(in srgb, var(--text) 9%, var(--surface));
  }
  .view canvas {
    position: absolute;
  }
  .view.pinned canvas {
    box-shadow:
      0 0 0 1px var(--line),
      0 2px 12px #0002;
  }
  .view textarea {
    position: absolute;
    top: 0;
    left: 0;
    width: 1px;
    height: 18px;
    padding: 0;
    border: 0;
    font-size: 16px;
    opacity: 0;
    resize: none;
    pointer-events: none;
  }

  .placeholder {
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: safe center;
    gap: 6px;
    padding: 24px 24px 48px;
    overflow: auto;
    background: var(--surface);
    text-align: center;
  }
  .placeholder.veil {
    background: color-mix(in srgb, var(--surface) 86%, transparent);
    backdrop-filter: blur(4px);
  }
  .emblem {
    display: grid;
    flex: none;
    place-items: center;
    width: 52px;
    height: 52px;
    margin-bottom: 8px;
    border-radius: 14px;
    background: color-mix(in srgb, currentColor 12%, transparent);
    color: var(--accent);
  }
  .quiet .emblem {
    color: var(--muted);
  }
  .bad .emblem {
    color: var(--bad);
  }
  .emblem:has(.spinner) {
    height: 32px;
    background: none;
  }
  .emblem .icon {
    width: 28px;
    height: 28px;
    stroke-width: 1.1;
  }
  .emblem .spinner {
    width: 24px;
    height: 24px;
    border-width: 2.5px;
  }
  .placeholder h2 {
    max-width: 100%;
    font-size: 16px;
    font-weight: 600;
    overflow-wrap: anywhere;
    text-wrap: balance;
  }
  .placeholder p {
    max-width: 330px;
    color: var(--muted);
    font-variant-numeric: tabular-nums;
    overflow-wrap: anywhere;
    text-wrap: balance;
  }
  .placeholder pre {
    flex: none;
    max-width: min(460px, 100%);
    max-height: 180px;
    margin-top: 6px;
    padding: 10px 12px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--tint);
    font: 11.5px/1.55 var(--mono);
    text-align: start;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .closed-pages {
    flex: 0 1 auto;
    width: min(360px, 100%);
    min-height: 44px;
    margin: 10px 0 0;
    padding: 4px;
    overflow: auto;
    border-radius: calc(var(--radius) + 3px);
    box-shadow: 0 0 0 1px var(--line);
    list-style: none;
  }
  .closed-pages button {
    display: flex;
    align-items: center;
    gap: 10px;
    width: 100%;
    min-height: 36px;
    padding: 5px 10px;
    border-radius: var(--radius);
    text-align: start;
  }
  .closed-pages button:hover {
    background: var(--tint);
  }
  .closed-pages button > span {
    display: grid;
  }
  .closed-pages :is(.icon, small) {
    color: var(--muted);
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: 8px;
    margin-top: 12px;
  }
  .progress {
    width: 240px;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--hover);
  }
  .progress div {
    height: 100%;
    border-radius: inherit;
    background: var(--accent);
    transition: width 0.2s;
  }
  .progress:not([aria-valuenow]) div {
    width: 35%;
    animation: sweep 1.3s ease-in-out infinite;
  }
  @keyframes sweep {
    from {
      translate: -100%;
    }
    to {
      translate: 290%;
    }
  }
`;
