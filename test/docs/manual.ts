import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT, tempFolder } from '../support/run.js';

/** The code blocks in one language that follow a heading of a page under docs/. */
export function blocks(page: string, heading: string, language: string): string[] {
  const [, section] = readFileSync(join(ROOT, 'docs', page), 'utf8').split(`# ${heading}\n`);
  if (!section) throw new Error(`${page} has no heading "${heading}".`);
  return [...section.matchAll(/```(\w+)\n(.*?)```/gs)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
}

/** A folder with these files, in which this checkout's `belfry` and these of its libraries are installed. */
export function createProject(files: Record<string, string>, libraries: string[] = []): string {
  const folder = tempFolder('project');
  const link = (target: string, name: string): void => {
    const path = join(folder, 'node_modules', name);
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(join(ROOT, target), path);
  };
  link('.', 'belfry');
  for (const name of libraries) link(`node_modules/${name}`, name);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
