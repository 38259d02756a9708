// Turndown is large and rarely needed, so it is a separate script that is injected on demand.
export { default } from 'turndown';
