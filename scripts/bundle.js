// The second half of `npm run build`: what runs in a browser without the host's own bundler.
import { readFile, writeFile } from 'node:fs/promises';
import { build, transformSync } from 'esbuild';
import { minify } from 'terser';

const OLDEST_BROWSERS = ['chrome86', 'safari15.4'];
const LICENSE = '/*! Includes Lit: Copyright 2017 Google LLC, SPDX-License-Identifier: BSD-3-Clause */';

/** Minifies a style sheet. An interpolated list of declarations passes through as a custom property. */
function minifyCss(css) {
  const plain = css.replace(/\$\{(\w+)\}/g, '--interpolated:$1');
  const { code } = transformSync(plain, { loader: 'css', minify: true, target: OLDEST_BROWSERS });
  return code.trim().replace(/--interpolated:(\w+)/g, (_, name) => `\${${name}}`);
}

/** Minifiers leave the text of template literals as it is, and Lit's styles and markup are written in them. */
const minifyTemplates = {
  name: 'minify-templates',
  setup({ onLoad }) {
    onLoad({ filter: /inbox[\\/](styles|elements|templates)[\\/][\w-]+\.ts$/ }, async ({ path }) => {
      const contents = (await readFile(path, 'utf8'))
        .replace(/css`([^`]*)`/g, (_, css) => `css\`${minifyCss(css)}\``)
        // The markup breaks a line only between attributes, or between tags that need no space.
        .replace(/(?<=[>}])\s*\n\s*(?=<|\$\{)/g, '')
        .replace(/\n +(?=[@?.]?[\w-]+=)/g, ' ')
        // An attribute of one word needs no quotes.
        .replace(/(?<= [a-z-]+=)"([\w-]+)"/g, '$1');
      return { contents, loader: 'ts' };
    });
  },
};

// The source is written for the oldest browsers, which a test checks, so nothing has to be rewritten for them.
const forBrowsers = {
  bundle: true,
  format: 'esm',
  minify: true,
  target: 'es2022',
  charset: 'utf8',
  logLevel: 'warning',
};

// The inbox with Lit, as one file for a plain <script type="module">. After terser it gzips about 3% smaller.
const { outputFiles } = await build({
  ...forBrowsers,
  entryPoints: ['shared/inbox/index.ts'],
  plugins: [minifyTemplates],
  write: false,
});
const { code } = await minify(outputFiles[0].text, {
  module: true,
  ecma: 2020,
  compress: { passes: 3, keep_fargs: false, lhs_constants: false, pure_getters: true, reduce_funcs: false },
  format: { comments: false, preamble: LICENSE },
});
await writeFile('dist/inbox.min.js', code);

await build({
  ...forBrowsers,
  entryPoints: ['main.ts', 'style.css', 'index.html', 'icon.svg'].map((file) => `services/demo/browser/${file}`),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/services/demo/public',
});
