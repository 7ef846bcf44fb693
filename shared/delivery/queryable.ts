import type { Database } from '../database/database.js';

/** What a statement needs of a database. */
export type Queryable = Pick<Database, 'query'>;
