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
  .more kbd {
    font: inherit;
    font-size: 12px;
  }
`;
