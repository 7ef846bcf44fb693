// The values of MikroORM; its types come from the package. Node parses each of its CommonJS files twice for an
// `import`, which would add 0.2 s to every start.
import { createRequire } from 'node:module';

const orm: typeof import('@mikro-orm/postgresql') = createRequire(import.meta.url)('@mikro-orm/postgresql');

export const { DriverException, defineEntity, LockMode, MikroORM, p, raw } = orm;
