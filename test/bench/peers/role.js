import { fileURLToPath } from 'node:url';
import { startNode } from '../lab/processes.js';

/** Runs one exported function of a peer's module in a process of its own, and waits until it has returned. */
export async function startRole(lab, moduleUrl, role, env) {
  const child = await startNode(lab, [fileURLToPath(new URL('run-role.js', import.meta.url)), moduleUrl, role], env);
  await child.waitFor(/^ready$/m);
  return child;
}
