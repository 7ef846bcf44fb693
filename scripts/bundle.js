// The second half of `npm run build`: what runs in a browser without the host's own bundler.
import { readdirSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { build, transformSync } from 'esbuild';
import { minify } from 'terser';

const OLDEST_BROWSERS = ['chrome86', 'safari15.4'];
const LICENSE = '/*! Includes Lit: Copyright 2017 Google LLC, SPDX-License-Identifier: BSD-3-Clause */';

// Members that only the inbox's own files use, and that may therefore be renamed. None is in the manual.
const INTERNAL_NAMES =
  `afterOpen announce beforeEnd beforeNavigate began blockedHref cell connect control createFeed currentId end
  expirePreferences fail feeds forgetUser getQuery hasFilters hideItems isClosed isScrolled load mutedFrom openRow
  pin scrollToTop send session setCurrent showPage showRead showsPreferences showsTop stop succeeded
  togglePreferences watch write`.split(/\s+/);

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

// Text gzips best beside text of its kind. Loading the modules in this order saves about 1.5%.
const filesIn = (folder) => readdirSync(`shared/inbox/${folder}`).map((file) => `./${folder}/${file}`);
const ORDER = [
  'lit',
  'lit/directives/repeat.js',
  './store/inbox.ts',
  ...filesIn('controllers'),
  './messages.ts',
  ...filesIn('templates'),
  ...filesIn('styles'),
];
const entry = `${ORDER.map((module) => `import '${module}';`).join('')} export * from './index.ts';`;

// Names made of the letters that the rest of the file has most of save another 0.5%.
const LETTERS = 'etirsanoldchupm';
const nthName = (n) =>
  LETTERS[n % LETTERS.length] + (n < LETTERS.length ? '' : nthName(Math.floor(n / LETTERS.length) - 1));

// The inbox with Lit, as one file for a plain <script type="module">. After terser it gzips about 3% smaller.
const { outputFiles } = await build({
  ...forBrowsers,
  stdin: { contents: entry, resolveDir: 'shared/inbox' },
  plugins: [minifyTemplates],
  mangleProps: new RegExp(`^(${INTERNAL_NAMES.join('|')})$`),
  write: false,
});
const { code } = await minify(outputFiles[0].text, {
  module: true,
  ecma: 2020,
  compress: { passes: 3, keep_fargs: false, lhs_constants: false, pure_getters: true, reduce_funcs: false },
  mangle: { nth_identifier: { get: nthName } },
  format: { comments: false, preamble: LICENSE },
});
await writeFile('dist/inbox.min.js', code);

await build({
  ...forBrowsers,
  entryPoints: ['main.ts', 'style.css', 'index.html', 'icon.svg'].map((file) => `services/demo/browser/${file}`),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/services/demo/public',
});
