import { expect } from 'vitest';
import type { ServiceProcess } from '../support/processes.js';

/** Waits for the access log's line about the answer that has these headers. */
export async function loggedLine(service: ServiceProcess, headers: Headers) {
  const field = `"request_id":"${headers.get('x-request-id')}"`;
  const completeLines = () => service.output().split('\n').slice(0, -1);
  const find = () => completeLines().find((line) => line.includes(field));
  await expect.poll(find).toBeDefined();
  return JSON.parse(find());
}
