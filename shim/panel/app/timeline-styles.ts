import { css } from 'lit';

export const timelineStyles = css`
  :host {
    --warn: light-dark(#9a5b00, #f5b94e);
  }
  .toolbar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 8px;
    min-height: 44px;
    padding: 6px 8px 6px 16px;
    border-bottom: 1px solid var(--line);
  }
  .toolbar select {
    flex: 0 1 auto;
    min-width: 0;
    max-width: 140px;
  }
  .failures {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  .button.failures[aria-pressed='true'] {
    background: color-mix(in srgb, var(--accent) 12%, transparent);
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  .tally {
    color: var(--muted);
    font-variant-numeric: tabular-nums;
  }
  .tally.some {
    min-width: 16px;
    margin-right: -5px;
    padding: 0 4px;
    border-radius: 8px;
    background: var(--bad);
    color: var(--on-accent);
    font-size: 11px;
    font-weight: 600;
    line-height: 16px;
  }
  .timeline-actions,
  .clear-question {
    display: flex;
    align-items: center;
    gap: 6px;
    margin-left: auto;
  }
  .clear-question {
    flex: 1;
    min-height: 28px;
  }
  .clear-question span {
    flex: 1;
  }
  .vacant {
    position: relative;
    flex: 1;
  }

  /* column-reverse keeps a growing list scrolled to its end, until the person scrolls away. */
  .scroller {
    display: flex;
    flex: 1;
    flex-direction: column-reverse;
    min-height: 0;
    overflow: auto;
  }
  .timeline {
    flex: 1 0 auto;
    width: 100%;
    max-width: 760px;
    margin: 0 auto;
    padding: 2px 16px 12px;
  }
  .timeline h2 {
    display: flex;
    align-items: baseline;
    gap: 8px;
    padding: 12px 0 10px;
    font-size: 13px;
    font-weight: 600;
  }
  .timeline h2 span span {
    color: var(--muted);
    font-weight: 400;
  }
  time {
    flex: none;
    margin-left: auto;
    color: var(--muted);
    font-size: 11.5px;
    font-variant-numeric: tabular-nums;
    font-weight: 400;
  }
  .break {
    display: flex;
    align-items: center;
    gap: 10px;
    padding: 6px 0;
    color: var(--muted);
    font-size: 11.5px;
    text-align: center;
  }
  .break::before,
  .break::after {
    content: '';
    flex: 1 0 12px;
    border-top: 1px dashed var(--hover);
  }

  article {
    position: relative;
    display: flex;
    gap: 10px;
    padding-bottom: 10px;
    animation: appear 0.2s;
  }
  .nested article.by-task {
    padding-left: 34px;
  }
  article:has(+ article)::before,
  .nested article.by-task::before {
    content: '';
    position: absolute;
    inset: 26px auto 2px 11.5px;
    width: 1px;
    background: var(--line);
  }
  .nested article.by-task::before {
    inset-block: -2px 2px;
  }
  article > div {
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, 1fr);
    align-content: start;
    gap: 2px;
    min-width: 0;
  }
  .mark {
    --tone: var(--muted);
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 24px;
    border-radius: 50%;
    background: color-mix(in srgb, var(--tone) 13%, transparent);
    color: var(--tone);
  }
  .mark .icon {
    width: 13px;
    height: 13px;
  }
  .by-person .mark {
    --tone: var(--accent);
  }
  .running .mark {
    --tone: var(--agent);
  }
  .running.by-person .mark,
  .troubled .mark {
    --tone: var(--warn);
  }
  .running .spinner {
    border-top-color: var(--agent);
  }
  .failed .mark {
    background: var(--bad);
    color: var(--surface);
  }
  .failed .mark .icon {
    stroke-width: 2;
  }
  .call {
    display: flex;
    align-items: baseline;
    gap: 8px;
    min-height: 24px;
    padding-top: 3px;
  }
  .call strong {
    min-width: 0;
    font-weight: 500;
    overflow-wrap: anywhere;
  }
  .call strong:has(+ code) {
    flex: none;
    max-width: 60%;
  }
  code {
    padding: 0 5px;
    border-radius: 4px;
    background: var(--tint);
    font: 11.5px/1.55 var(--mono);
  }
  article :is(p, blockquote) {
    color: var(--muted);
    font-size: 12px;
    line-height: 1.5;
    overflow-wrap: anywhere;
  }
  article b {
    font-weight: 600;
  }
  article blockquote {
    margin: 0 0 2px;
    padding-left: 9px;
    border-left: 2px solid var(--hover);
    color: var(--text);
    font-size: 12.5px;
    white-space: pre-line;
  }
  article p.good {
    color: var(--good);
  }
  article p.bad {
    color: var(--bad);
  }
  article p:is(.failure, .result) {
    --tone: var(--good);
    margin: 2px 0;
    padding: 6px 9px;
    border-radius: calc(var(--radius) - 2px);
    background: color-mix(in srgb, var(--tone) 8%, transparent);
    color: var(--text);
  }
  article p.failure {
    --tone: var(--bad);
  }
  article p b {
    color: color-mix(in srgb, var(--tone) 85%, var(--text));
  }
  .tag {
    padding: 0 5px;
    border-radius: 4px;
    box-shadow: inset 0 0 0 1px color-mix(in srgb, currentColor 45%, transparent);
    font-size: 11px;
    font-weight: 500;
  }
  @media (forced-colors: active) {
    .mark,
    .tag,
    article p:is(.failure, .result) {
      border: 1px solid;
    }
    .button.failures[aria-pressed='true'] {
      border-width: 3px;
    }
  }
`;
