import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, tempFolder } from '../support/run.js';

const DEEP_PARTIAL = 'type Patch<T> = T extends (infer E)[] ? Patch<E>[] : { [K in keyof T]?: Patch<T[K]> };';

/**
 * Checks objects against the types generated from Kubernetes's OpenAPI schemas, and returns the compiler's complaints.
 * The schemas themselves allow unknown keys; an object literal does not. A patch may leave required keys out.
 */
export function schemaErrors(objects: { apiVersion: string; kind: string }[], patches = []): string {
  const literals = [...objects, ...patches].map((object) => {
    const [version, group = 'core'] = object.apiVersion.split('/').reverse();
    const types = join(ROOT, 'node_modules/kubernetes-types', group.split('.')[0], `${version}.js`);
    const type = `import(${JSON.stringify(types)}).${object.kind}`;
    return `(${JSON.stringify(object, null, 1)}) satisfies ${patches.includes(object) ? `Patch<${type}>` : type};`;
  });
  const cwd = tempFolder('schema');
  writeFileSync(join(cwd, 'objects.ts'), [DEEP_PARTIAL, ...literals].join('\n'));
  const args = [join(ROOT, 'node_modules/.bin/tsc'), '--noEmit', '--strict', '--skipLibCheck', 'objects.ts'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  return status === 0 ? '' : `tsc ended with ${status}: ${stdout}${stderr}`;
}
