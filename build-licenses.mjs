// Writes the licences of the packages whose code or types are in dist/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license, repository, homepage } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => readFileSync(`${folder}/${entry.name}`, 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, but names no licence.`);
  const source = repository?.url ?? repository ?? homepage;
  const heading = [`${name} ${version}`, license && `Licence: ${license}`, source && `Source: ${source}`];
  return [heading.filter(Boolean).join('\n'), ...texts].join('\n\n');
}

/** @param {string[]} files The paths of all that was bundled or copied. */
export function buildLicenses(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...new Set([...folders].sort().map(noticeOf))];
  const preface = 'Porthole includes code of these packages, each under its own licence.';
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', `${[preface, ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`);
}
