import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test, vi } from 'vitest';

test('the store and the client need no Lit, and run where `window` has no DOM, as in React Native', async () => {
  const { outputFiles, metafile } = await build({
    entryPoints: [fileURLToPath(new URL('./inbox.ts', import.meta.url))],
    bundle: true,
    globalName: 'core',
    metafile: true,
    write: false,
  });
  expect(Object.keys(metafile.inputs).filter((file) => file.includes('node_modules'))).toEqual([]);

  const fetch = async () => Response.json({ code: 0, data: { count: 3 } });
  const globals = { window: {}, fetch, setTimeout, clearTimeout, AbortController, URLSearchParams };
  const { createInbox } = runInNewContext(`${outputFiles[0].text}; core`, globals);
  const inbox = createInbox({ baseUrl: '', family: 'admin', getToken: () => 'token' });
  const unsubscribe = inbox.subscribe(() => undefined);
  await vi.waitFor(() => expect(inbox.getState().count).toBe(3));
  unsubscribe();
});
