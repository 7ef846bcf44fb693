/** Calls the demo's own back end. */
export async function call<Answer>(method: string, path: string): Promise<Answer> {
  const response = await fetch(`/api${path}`, { method });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}.`);
  return response.json();
}
