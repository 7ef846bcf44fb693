/** Calls the demo's own back end. */
export async function call<Answer>(method: string, path: string): Promise<Answer> {
  const response = await fetch(`/api${path}`, { method });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}.`);
  return response.json();
}

const fetchApiUrl = async (): Promise<string> => (await call<{ apiUrl: string }>('GET', '/config')).apiUrl;

/** Where Belfry's query-api was when this page was loaded. */
export const apiUrl = await fetchApiUrl();

/** Whether Belfry's API is now somewhere else than when this page was loaded. */
export async function apiHasMoved(): Promise<boolean> {
  return (await fetchApiUrl().catch(() => apiUrl)) !== apiUrl;
}
