// The second half of `npm run build`: what runs in a browser without the host's own bundler.
import { build } from 'esbuild';

const forBrowsers = {
  bundle: true,
  format: 'esm',
  minify: true,
  target: 'es2022',
  charset: 'utf8',
  logLevel: 'warning',
};

// The inbox with Lit, as one file for a plain <script type="module">.
await build({ ...forBrowsers, entryPoints: ['shared/inbox/index.ts'], outfile: 'dist/inbox.min.js' });

await build({
  ...forBrowsers,
  entryPoints: ['main.ts', 'style.css', 'index.html', 'icon.svg'].map((file) => `services/demo/browser/${file}`),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/services/demo/public',
});
