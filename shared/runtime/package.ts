import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

/** The folder of Belfry's package.json, whether this code runs from source or from the build. */
export const PACKAGE_ROOT = dirname(require.resolve('belfry/package.json'));

/** Belfry's version. */
export const VERSION: string = require('belfry/package.json').version;
