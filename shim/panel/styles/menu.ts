import { css } from 'lit';

export const menuStyles = css`
  .popover.more {
    inset: 42px 8px auto auto;
    width: 300px;
    padding: 5px;
  }
  .more .section {
    margin-top: 5px;
    padding-top: 5px;
    border-top: 1px solid var(--line);
  }
  .more .entry {
    display: flex;
    align-items: center;
    gap: 9px;
    width: 100%;
    height: 30px;
    padding: 0 9px;
    border-radius: calc(var(--radius) - 1px);
    text-align: start;
  }
  .more button.entry:enabled:hover {
    background: var(--hover);
  }
  .more .entry:disabled {
    opacity: 0.45;
  }
  .more .entry .one-line {
    flex: 1;
  }
  .more .entry > .icon,
  .more .favicon,
  .more kbd {
    color: var(--muted);
  }
  .more .stepper {
    padding-right: 2px;
  }
  .more output {
    width: 40px;
    margin: 0 -7px;
    font-variant-numeric: tabular-nums;
    text-align: center;
  }
  .devices {
    display: flex;
    gap: 2px;
  }
  .devices button {
    display: grid;
    flex: 1;
    justify-items: center;
    gap: 2px;
    padding: 7px 0 5px;
    border-radius: calc(var(--radius) - 1px);
    font-size: 12px;
  }
  .devices button:hover {
    background: var(--hover);
  }
  .devices [aria-pressed='true'] {
    background: color-mix(in srgb, var(--accent) 15%, transparent);
    box-shadow: inset 0 0 0 1px var(--accent);
    font-weight: 600;
  }
  .devices + small {
    padding: 5px 9px 2px;
    text-align: center;
  }
  .more kbd {
    font: inherit;
    font-size: 12px;
  }
`;
