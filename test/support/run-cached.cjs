// `node run-cached.cjs BUNDLE ARGS` is `node BUNDLE ARGS` with V8's code cache, which Node 20 does not keep by itself.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

process.argv.splice(1, 1);
const filename = process.argv[1];
const cacheFile = `${filename}.cache`;
const source = `(require, __dirname) => {${readFileSync(filename, 'utf8')}}`;

/** Compiles every function now, so that the cache has them all. V8 takes a cache only under the flags that saved it. */
function compileAndSave() {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  const partial = `${cacheFile}.${process.pid}`;
  writeFileSync(partial, script.createCachedData());
  renameSync(partial, cacheFile);
  return script;
}

const script = existsSync(cacheFile)
  ? new Script(source, { filename, cachedData: readFileSync(cacheFile) })
  : compileAndSave();
script.runInThisContext()(require, __dirname);
