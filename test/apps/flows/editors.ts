// Code and rich text editors.
import { expect } from 'vitest';
import { button, eventually, expectModel, expectNoDenial, expectWholeOrSaysPart, textbox } from './flow.ts';

/** Editors indent and close brackets as keys are typed, which must not change what is filled in. */
const PYTHON = 'def total(items):\n    if items:\n        return sum(items)\n    return 0\n';
const JAVASCRIPT = 'function total(items) {\n  if (items) {\n    return sum(items);\n  }\n}\n';

const codeEditor = (editor, code) => ({
  async 'read the code'(agent) {
    const [firstLine] = (await agent.model()).text.split('\n');
    await eventually(agent.snapshot).toContain(firstLine);
  },
  async 'replace the code'(agent) {
    const reply = await agent.fill(editor, code);
    await expectModel(agent, { text: code });
    expectNoDenial(reply);
  },
  async 'type at the end'(agent) {
    const { text } = await agent.model();
    await agent.focus(editor);
    await agent.press('Control+End');
    const reply = await agent.type('greet("you")');
    await expectModel(agent, { text: `${text}greet("you")` });
    expectNoDenial(reply);
  },
  async 'learn that only some lines are drawn'(agent, app) {
    await agent.goto(`${app.url}?long`);
    await eventually(agent.snapshot).toContain('step0');
    expectWholeOrSaysPart(await agent.text(), 'step299');
  },
});

export const EDITORS = {
  monaco: codeEditor({ ...textbox('Source'), css: '.view-lines' }, PYTHON),
  codemirror: codeEditor(textbox('Source'), JAVASCRIPT),

  lexical: {
    async 'replace the text'(agent) {
      const reply = await agent.fill(textbox('Message'), 'Dear all,\nIt is done.');
      await expectModel(agent, { lines: ['Dear all,', 'It is done.'] });
      expectNoDenial(reply);
    },
    async 'type in bold'(agent) {
      await agent.focus(textbox('Message'));
      await agent.press('End');
      await agent.click(button('Bold'));
      await agent.type(' today');
      await expectModel(agent, { lines: ['First draft today'] });
      expect((await agent.model()).bold).toEqual([' today']);
    },
  },
};
