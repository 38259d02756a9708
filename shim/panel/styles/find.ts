import { css } from 'lit';

export const findStyles = css`
  .find {
    position: absolute;
    inset: 8px 8px auto auto;
    display: flex;
    align-items: center;
    width: 340px;
    max-width: calc(100% - 16px);
    padding: 4px;
    border-radius: calc(var(--radius) + 3px);
    background: var(--raised);
    box-shadow: var(--shadow);
  }
  .find.low {
    inset: auto 8px 8px auto;
  }
  .find.offered {
    animation: appear 0.1s 0.2s backwards;
  }
  .find:has(input:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: -1px;
  }
  .find input[type='text'] {
    flex: 1;
    min-width: 0;
    height: 28px;
    border: 0;
    outline: 0;
    background: none;
  }
  .find .count {
    color: var(--muted);
  }
  .find .count {
    font-size: 12px;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
  .match {
    --colour: #ffe600;
    position: absolute;
    border-radius: 2px;
    background: color-mix(in srgb, var(--colour) 38%, transparent);
    box-shadow: 0 0 0 1px color-mix(in srgb, var(--colour) 70%, #0008);
  }
  .match.current {
    --colour: #ff8400;
    z-index: 1;
    box-shadow: 0 0 0 2px var(--colour);
  }
  .match.field {
    background: none;
    box-shadow: 0 0 0 2px var(--colour);
  }
  .overlays:has(.match) {
    isolation: isolate;
  }
`;
