import type { ServiceProcess } from '../support/processes.js';

/** The status and text of a path on a service's operations port. */
export async function ask(service: ServiceProcess, path: string): Promise<{ status: number; text: string }> {
  const response = await fetch(service.opsUrl + path);
  return { status: response.status, text: await response.text() };
}

/** Every sample that the services expose, as `name{labels} value`. */
export async function scrape(...services: ServiceProcess[]): Promise<string[]> {
  const pages = await Promise.all(services.map((service) => ask(service, '/metrics')));
  return pages.flatMap(({ text }) => text.split('\n').filter((line) => /^\w/.test(line)));
}
