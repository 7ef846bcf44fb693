const ANSWER_WITHIN_MS = 10_000;

/** Calls the demo's own back end. It rejects unless that answers with a success, in time. */
export async function call<Answer>(method: string, path: string): Promise<Answer> {
  const response = await fetch(`/api${path}`, { method, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}.`);
  return response.json();
}
