// How the row `own` changes its state. An archived row is always read.

/** From a time until now. An imported row may have no time, or one that is still to come. */
const since = (time: string): string => `tstzrange(CASE WHEN ${time} <= now() THEN ${time} END, now())`;

/** Marks an unread row as read at this time. */
export const setRead = (time: string): string => `is_read = true, read_at = ${time}, archived_at = NULL`;

/** Archives it at this time, and marks it read unless it is already. */
export const setArchived = (time: string): string =>
  `is_read = true, read_at = CASE WHEN own.is_read THEN own.read_at ELSE ${time} END, archived_at = ${time}`;

/** Takes it out of the archive, if it is there. */
export const SET_UNARCHIVED = `archived_at = NULL,
  last_archived = CASE WHEN own.archived_at IS NULL THEN own.last_archived ELSE ${since('own.archived_at')} END`;

/** Takes a row that is read out of the archive, and marks it unread if the condition holds. */
export const setUnreadIf = (condition: string): string => `${SET_UNARCHIVED},
  is_read = (${condition}) IS NOT TRUE,
  read_at = CASE WHEN ${condition} THEN NULL ELSE own.read_at END,
  last_read = CASE WHEN ${condition} THEN ${since('own.read_at')} ELSE own.last_read END`;
