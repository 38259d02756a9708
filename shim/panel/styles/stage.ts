import { css } from 'lit';

/** The page, and all that is drawn over it. */
export const stageStyles = css`
  .stage {
    position: relative;
    flex: 1 1 0;
    min-height: 100px;
    overflow: clip;
    background: var(--surface);
  }
  .view,
  .face,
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

  .face {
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
  .face.veil {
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
  .face h2 {
    max-width: 100%;
    font-size: 16px;
    font-weight: 600;
    overflow-wrap: anywhere;
  }
  .face p {
    max-width: 330px;
    color: var(--muted);
    font-variant-numeric: tabular-nums;
    overflow-wrap: anywhere;
    text-wrap: balance;
  }
  .face pre {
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

  .overlays {
    pointer-events: none;
  }
  .ring {
    --colour: var(--agent);
    box-shadow:
      inset 0 0 0 2px color-mix(in srgb, var(--colour) 80%, transparent),
      inset 0 0 18px color-mix(in srgb, var(--colour) 28%, transparent);
    animation: appear 0.25s;
  }
  .ring.asking {
    --colour: var(--attention);
  }
  .agent-pointer {
    position: absolute;
    top: 0;
    left: 0;
    transition: translate 0.25s ease-out;
    filter: drop-shadow(0 1px 2px #0005);
    animation: appear 0.25s;
  }
  .agent-pointer .icon {
    position: absolute;
    top: -4px;
    left: -6px;
    width: 28px;
    height: 28px;
    fill: var(--agent);
    stroke: #fff;
    stroke-width: 1.1;
  }
  .agent-pointer span,
  .candidate-label {
    position: absolute;
    padding: 2px 7px;
    overflow: hidden;
    border-radius: 6px;
    background: var(--agent);
    color: #fff;
    font-size: 11px;
    font-weight: 600;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .agent-pointer span {
    top: 18px;
    left: 14px;
    max-width: 136px;
  }
  .agent-pointer.leftwards span {
    right: 2px;
    left: auto;
  }
  .candidate {
    position: absolute;
    outline: 2px solid var(--agent);
    outline-offset: -1px;
    background: color-mix(in srgb, var(--agent) 16%, transparent);
  }
  .candidate-label {
    max-width: 90%;
    font-family: var(--mono);
  }
  .candidate-label span {
    margin-left: 4px;
    font-weight: 400;
  }
  .link {
    position: absolute;
    bottom: 0;
    left: 0;
    display: none;
    max-width: 75%;
    padding: 2px 8px;
    overflow: hidden;
    border-top-right-radius: 6px;
    background: var(--chrome);
    box-shadow: 0 0 0 1px var(--line);
    color: var(--muted);
    font-size: 11.5px;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .view:hover ~ .overlays .link {
    display: block;
  }

  .banner,
  .notice {
    display: flex;
    align-items: center;
    gap: 10px;
    width: fit-content;
    max-width: min(520px, 100% - 24px);
    margin: 0 auto;
    border-radius: calc(var(--radius) + 3px);
    background: #25262b;
    box-shadow:
      0 0 0 1px #ffffff26,
      0 6px 20px #0004;
    color: #fff;
    overflow-wrap: anywhere;
    animation: appear 0.15s;
  }
  .banner {
    position: absolute;
    inset: 12px 0 auto;
    padding: 8px 8px 8px 12px;
  }
  .banner.low {
    inset: auto 0 12px;
  }
  .banner > .icon {
    color: color-mix(in srgb, var(--agent) 50%, #fff);
  }
  .banner p {
    display: -webkit-box;
    overflow: hidden;
    color: #cfd0d6;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 4;
  }
  .banner button,
  .notice button {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    height: 24px;
    padding: 0 9px;
    border-radius: calc(var(--radius) - 2px);
    background: #ffffff1f;
    font-size: 12px;
    font-weight: 500;
    pointer-events: auto;
  }
  :is(.banner, .notice) button:hover {
    background: #ffffff38;
  }
  .banner kbd {
    color: #b5b7bf;
    font: inherit;
    font-size: 11px;
  }
  .notices {
    position: absolute;
    inset: auto 0 12px;
    pointer-events: none;
  }
  .notice {
    gap: 6px;
    padding: 6px 6px 6px 13px;
  }
  .notice span {
    margin-right: 4px;
  }
  .notice button:last-child:not(:hover) {
    background: none;
    color: #b5b7bf;
  }
  .notice button:last-child {
    padding: 0 4px;
  }

  .scrim:not(.clear) {
    display: flex;
    align-items: start;
    justify-content: center;
    padding: min(56px, 6cqh) 16px 16px;
    background: light-dark(#0000003d, #00000073);
    animation: appear 0.12s;
  }
  .card {
    display: flex;
    flex-direction: column;
    gap: 8px;
    width: 380px;
    max-width: 100%;
    max-height: 100%;
    padding: 18px;
    overflow: auto;
    border-radius: calc(var(--radius) + 5px);
    background: var(--raised);
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
  }
  .card > * {
    flex: none;
  }
  .card h2 {
    font-size: 14px;
    font-weight: 600;
  }
  .card p {
    white-space: pre-wrap;
  }
  .card #card-text {
    flex: 0 1 auto;
    min-height: 1.4em;
    overflow: auto;
  }
  .card label {
    display: grid;
    gap: 3px;
    color: var(--muted);
    font-size: 12px;
  }
  .card input {
    color: var(--text);
    font-size: 13px;
  }
  .card .actions {
    margin-top: 8px;
  }
  .card .button {
    min-width: 72px;
  }
  .problem {
    color: var(--bad);
  }

  .pop-up {
    position: absolute;
    padding: 4px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--raised);
    box-shadow: var(--shadow);
  }
  .menu button {
    position: relative;
    display: block;
    width: 100%;
    min-height: 24px;
    padding: 3px 14px 3px 24px;
    overflow: hidden;
    border-radius: calc(var(--radius) - 3px);
    text-align: start;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .menu button:focus {
    background: var(--accent);
    color: var(--on-accent);
  }
  .menu button:disabled {
    opacity: 0.45;
  }
  .menu .icon {
    position: absolute;
    top: 6px;
    left: 6px;
    width: 12px;
    height: 12px;
    stroke-width: 2;
  }
  .menu[role='menu'] button {
    min-width: 150px;
    padding-left: 10px;
  }
  .menu hr {
    margin: 4px 8px;
    border: 0;
    border-top: 1px solid var(--line);
  }
  .menu .group {
    padding: 6px 8px 2px;
    color: var(--muted);
    font-size: 11px;
    font-weight: 600;
  }
  .pop-up.value {
    display: flex;
    gap: 6px;
    padding: 6px;
  }
  .pop-up.value input {
    min-width: 90px;
  }
`;
