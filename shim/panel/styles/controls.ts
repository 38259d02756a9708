import { css } from 'lit';

export const controlStyles = css`
  button,
  input {
    color: inherit;
    font: inherit;
  }
  button {
    padding: 0;
    border: 0;
    background: none;
    user-select: none;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: -1px;
  }
  [tabindex='-1']:focus-visible {
    outline: 0;
  }
  .icon {
    flex: none;
    width: 16px;
    height: 16px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.4;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .tool {
    display: grid;
    flex: none;
    place-items: center;
    width: 28px;
    height: 28px;
    border-radius: calc(var(--radius) - 1px);
    color: var(--muted);
  }
  .tool:enabled:hover,
  .tool[aria-expanded='true'] {
    background: var(--hover);
    color: var(--text);
  }
  .tool:enabled[aria-pressed='true'] {
    background: color-mix(in srgb, var(--accent) 15%, transparent);
    color: var(--accent);
  }
  .tool:disabled,
  .button:disabled,
  [aria-disabled='true'] {
    opacity: 0.4;
  }
  .button {
    flex: none;
    height: 30px;
    padding: 0 14px;
    border-radius: calc(var(--radius) - 1px);
    background: light-dark(var(--raised), var(--hover));
    box-shadow:
      inset 0 0 0 1px var(--line),
      0 1px 1px #0000000d;
    font-weight: 500;
    white-space: nowrap;
  }
  .button:enabled:not([aria-disabled]):hover {
    background-image: linear-gradient(var(--tint), var(--tint));
  }
  .button:focus-visible,
  .switch:focus-visible {
    outline-offset: 1px;
  }
  .button.small {
    height: 24px;
    padding: 0 10px;
    font-size: 12px;
  }
  .button.primary,
  .button.danger {
    background-color: var(--accent);
    box-shadow: none;
    color: var(--on-accent);
  }
  .button.danger {
    background-color: var(--bad);
  }
  .switch {
    flex: none;
    width: 34px;
    height: 20px;
    padding: 2px;
    border-radius: 10px;
    background: color-mix(in srgb, var(--text) 25%, transparent);
  }
  .switch::before {
    content: '';
    display: block;
    width: 16px;
    height: 16px;
    border-radius: 50%;
    background: #fff;
    box-shadow: 0 1px 2px #0004;
  }
  .switch[aria-checked='true'] {
    background: var(--accent);
  }
  .switch[aria-checked='true']::before {
    translate: 14px;
  }
  input:not(.address) {
    width: 100%;
    height: 30px;
    padding: 0 9px;
    border: 1px solid color-mix(in srgb, var(--text) 22%, transparent);
    border-radius: calc(var(--radius) - 1px);
    background: var(--surface);
  }
  select {
    height: 24px;
    padding: 0 4px;
    border: 1px solid var(--line);
    border-radius: calc(var(--radius) - 1px);
    background: var(--raised);
    color: inherit;
    font: inherit;
    font-size: 12px;
    font-weight: 500;
    text-overflow: ellipsis;
  }
  select:disabled {
    opacity: 0.4;
  }
  .dot {
    flex: none;
    width: 8px;
    height: 8px;
    border-radius: 50%;
    background: color-mix(in srgb, var(--text) 28%, transparent);
  }
  .dot.acting {
    background: var(--agent);
  }
  .dot.yours {
    background: var(--good);
  }
  .dot.asking {
    background: var(--attention);
    animation: beckon 1.4s ease-out infinite;
  }
  .spinner {
    display: block;
    flex: none;
    width: 14px;
    height: 14px;
    border: 2px solid var(--hover);
    border-top-color: var(--accent);
    border-radius: 50%;
    animation: spin 0.8s linear infinite;
  }
  .one-line {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
  @keyframes beckon {
    from {
      box-shadow: 0 0 0 0 color-mix(in srgb, var(--attention) 70%, transparent);
    }
    to {
      box-shadow: 0 0 0 7px transparent;
    }
  }
  @keyframes appear {
    from {
      opacity: 0;
    }
  }
  @media (forced-colors: active) {
    .button,
    .switch,
    .switch::before,
    .dot,
    .pill,
    .card,
    .popover,
    .pop-up {
      border: 1px solid;
    }
  }
`;
