import { css } from 'lit';

/** What an agent does, the picker, and notices. */
export const overlayStyles = css`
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
    animation: appear 0.4s 4s reverse forwards;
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
  .view:hover ~ .overlays:not(:has(~ .find.low, ~ .notices .notice)) .link {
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
  .banner span {
    display: inline-block;
    color: #cfd0d6;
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
  @container panel (width < 480px) {
    .banner {
      gap: 6px;
    }
    .banner kbd {
      display: none;
    }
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
`;
