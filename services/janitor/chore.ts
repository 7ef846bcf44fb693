/** One kind of row that the janitor removes or trims. Its parts are SQL, made of constants alone. */
export interface Chore {
  /** Its name in reports, in `tb_janitor_run` and in the metric. */
  name: string;
  table: string;
  /** The condition under which a row is due. */
  due: string;
  /** For a dry run, if earlier chores of the pass would make more rows due. */
  dueAfterEarlierChores?: string;
  /** The time along which the rows are walked, oldest first. A table that can grow large needs an index on it. */
  age: string;
  /** What is assigned to a due row. Without it the row is deleted. */
  set?: string;
}

/** SQL: the moment so many days ago, whatever the session's time zone does with its clocks. */
export function daysAgo(days: number): string {
  return `now() - interval '${days * 24} hours'`;
}
