import { javascript } from '@codemirror/lang-javascript';
import { basicSetup, EditorView } from 'codemirror';
import { SOURCE } from './shared/data.js';

const view = new EditorView({
  parent: document.querySelector('main'),
  doc: new URLSearchParams(location.search).has('long')
    ? SOURCE
    : 'function greet(name) {\n  return "Hello " + name;\n}\n',
  extensions: [
    basicSetup,
    javascript(),
    EditorView.theme({ '&': { height: '500px' } }),
    EditorView.contentAttributes.of({ 'aria-label': 'Source' }),
  ],
});

window.model = () => ({ text: view.state.doc.toString() });
