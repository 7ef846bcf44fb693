/** An SQL condition, and the values that it binds from `$1` on. */
export interface Condition {
  sql: string;
  values?: unknown[];
}

/** One kind of row that the janitor deletes or trims. */
export interface Chore {
  /** Its names in reports, in `tb_janitor_run` and in the metric. They are reported even if nothing is due. */
  names: string[];
  /** SQL for the name under which a row is counted. Without it, that is the first of `names`. */
  nameOfRow?: string;
  table: string;
  /** Which rows are due. */
  due: Condition;
  /** For a dry run, if earlier chores of the pass would make more rows due. */
  dueAfterEarlierChores?: Condition;
  /** What is assigned to a due row. Without it the row is deleted. */
  set?: string;
}

/** SQL: the moment so many days ago, whatever the session's time zone does with its clocks. */
export function daysAgo(days: number): string {
  return `now() - interval '${days * 24} hours'`;
}
