// `node test/apps/serve.mjs [NAME]` serves one of the suite's apps until it is interrupted, to try by hand.
import { installApps } from './install.mjs';
import { PROJECTS, startProject } from './servers/projects.mjs';
import { PAGES, startWidgets } from './servers/widgets.mjs';

const [name = ''] = process.argv.slice(2);
if (!['', ...PROJECTS, ...PAGES].includes(name)) {
  console.error(`There is no app "${name}". Choose one of: ${[...PROJECTS, ...PAGES].join(', ')}.`);
  process.exit(2);
}

installApps();
const isProject = PROJECTS.includes(name);
const server = await (isProject ? startProject(name) : startWidgets());
console.log(isProject ? `${server.url}\nIts files, to edit: ${server.folder}` : `${server.url}/${name}`);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, server.close);
