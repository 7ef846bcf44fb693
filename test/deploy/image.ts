import { exec, execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT, tempFolder } from '../support/run.js';
import { read } from './workloads.js';

/** The files that the Dockerfile's last stage holds, under `root`, and how that stage is run. */
export interface Image {
  root: string;
  workdir: string;
  env: Record<string, string>;
  entrypoint: string[];
  user?: string;
}

/** Follows the Dockerfile with this machine's Node, in place of the base image's. */
export async function buildImage(): Promise<Image> {
  const context = read('.dockerignore').match(/(?<=^!).+/gm);
  const stages = new Map<string | undefined, Image>();
  let stage: Image;
  for (const [, instruction, rest] of read('deploy/Dockerfile').matchAll(/^([A-Z]+) (.+)/gm)) {
    const words = rest.split(' ');
    if (instruction === 'FROM') {
      stage = { root: tempFolder('image'), workdir: '', env: { PATH: process.env.PATH }, entrypoint: [] };
      stages.set(words[2], stage);
    } else if (instruction === 'WORKDIR') {
      stage.workdir = join(stage.root, rest);
      await mkdir(stage.workdir);
    } else if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=') && stages.get(words.shift().slice('--from='.length));
      const target = words.pop();
      for (const source of words) {
        if (!from && !context.includes(source)) throw new Error(`.dockerignore leaves out ${source}.`);
        const to = join(stage.workdir, target, target.endsWith('/') ? basename(source) : '');
        await mkdir(dirname(to), { recursive: true });
        // An earlier stage's files are linked, since copying its libraries takes seconds.
        await promisify(execFile)('cp', [from ? '-RPl' : '-RP', join(from ? from.root : ROOT, source), to]);
      }
    } else if (instruction === 'RUN') {
      const outside = Object.entries(process.env).filter(
        ([name]) => !/^(NODE_ENV|npm_config_local_prefix)$/.test(name),
      );
      const env = { ...Object.fromEntries(outside), npm_config_prefer_offline: 'true', ...stage.env };
      await promisify(exec)(rest, { cwd: stage.workdir, env });
    } else if (instruction === 'ENV') {
      const [name, value] = rest.split(/=(.*)/);
      stage.env[name] = value.replace(/^\//, `${stage.root}/`).replace('$PATH', stage.env.PATH);
    } else if (instruction === 'ENTRYPOINT') stage.entrypoint = JSON.parse(rest);
    else if (instruction === 'USER') stage.user = rest;
    else if (instruction !== 'CMD') throw new Error(`${instruction} is not understood.`);
  }
  return stage;
}
