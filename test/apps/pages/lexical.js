import { registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor, FORMAT_TEXT_COMMAND } from 'lexical';

document.querySelector('main').innerHTML = `<button>Bold</button>
  <div contenteditable role="textbox" aria-label="Message" style="border: 1px solid; white-space: pre-wrap"></div>`;
const editor = createEditor();
editor.setRootElement(document.querySelector('[contenteditable]'));
registerRichText(editor);
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode('First draft'))));
document.querySelector('button').onclick = () => editor.dispatchCommand(FORMAT_TEXT_COMMAND, 'bold');

window.model = () =>
  editor.read(() => ({
    lines: $getRoot().getTextContent().split(/\n+/),
    bold: $getRoot()
      .getAllTextNodes()
      .flatMap((node) => (node.hasFormat('bold') ? node.getTextContent() : [])),
  }));
