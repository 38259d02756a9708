import { css } from 'lit';

export const questionStyles = css`
  .scrim:not(.clear) {
    display: flex;
    align-items: start;
    justify-content: center;
    padding: min(56px, 6cqh) 16px 16px;
    background: light-dark(#0000003d, #00000073);
    animation: appear 0.12s;
  }
  .scrim > form,
  .pop-up.value > form {
    display: contents;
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
  .card .position {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: end;
    gap: 8px;
  }
  .card .position input {
    width: 100%;
  }
  .card .actions {
    margin-top: 8px;
  }
  .card .button {
    min-width: 72px;
  }
  .card .apart {
    margin-right: auto;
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
  .view:not(:focus-within) ~ .suggestions {
    display: none;
  }
  .suggestions [role='option'] {
    display: grid;
    min-height: 24px;
    padding: 3px 10px;
    border-radius: calc(var(--radius) - 3px);
    cursor: default;
  }
  .suggestions small {
    color: var(--muted);
  }
  .suggestions [role='option']:hover {
    background: color-mix(in srgb, var(--text) 8%, transparent);
  }
  .suggestions [role='option'][aria-selected='true'] {
    background: var(--accent);
    color: var(--on-accent);
  }
  .suggestions [aria-selected='true'] small {
    color: inherit;
  }
  .view.dropping::after {
    position: absolute;
    inset: 0;
    background: color-mix(in srgb, var(--accent) 8%, transparent);
    box-shadow: inset 0 0 0 2px var(--accent);
    content: '';
    pointer-events: none;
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
