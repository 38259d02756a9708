import { editor } from 'monaco-editor';
import { SOURCE } from './shared/data.js';

const main = document.querySelector('main');
main.style.height = '500px';
const isLong = new URLSearchParams(location.search).has('long');
window.MonacoEnvironment = { getWorker: () => new Worker('/monaco/worker.js') };
const view = editor.create(main, {
  value: isLong ? SOURCE : 'def greet(name):\n    return "Hello " + name\n',
  language: isLong ? 'plaintext' : 'python',
  ariaLabel: 'Source',
});

window.model = () => ({ text: view.getValue() });
