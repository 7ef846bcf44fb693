import type { Family } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import type { Opened } from './feed-types.js';
import type { Change, Inbox } from './types.js';

/** What a row has to tell. It is worked out anew from the present state, so a notice ends when its cause does. */
export type RowState =
  | 'idle'
  | 'opening'
  | 'saving'
  /** A mark or a mute was not saved. */
  | 'unsaved'
  /** The row was opened, and its mark was not saved. */
  | 'opened-unsaved'
  /** The target is gone, denied or unknown to the host. */
  | 'unavailable'
  | 'unavailable-unsaved'
  /** The target check or the host's router failed, or the browser blocked a new tab. */
  | 'open-failed'
  | 'muted';

/** Whether opening a notification asks for its target. The customers' family has no such route. */
export function hasTarget(item: NotificationItem, family: Family): boolean {
  return family === 'admin' && Boolean(item.ref_type);
}

/** Whether a change has failed, and nothing since has given the wanted value anyway. */
export function isUnsaved(change: Change | undefined, shown: boolean | undefined): boolean {
  return change?.status === 'unconfirmed' || (change?.status === 'failed' && change.value !== shown);
}

/**
 * The one state of a row. `opened` is given if this row was opened last, and `tellsOfMute` says that its mute button
 * was pressed last.
 */
export function rowState(item: NotificationItem, inbox: Inbox, opened?: Opened, tellsOfMute?: boolean): RowState {
  const { marks, mutes, mutedTypes } = inbox.getState();
  const outcome = opened?.outcome;
  const mark = marks.get(item.id);
  const mute = tellsOfMute ? mutes.get(item.type) : undefined;
  const isMuted = tellsOfMute && mutedTypes?.includes(item.type);
  const isMarkUnsaved = isUnsaved(mark, item.is_read);

  if (outcome === 'pending') return 'opening';
  if (mark?.status === 'pending' || mute?.status === 'pending') return 'saving';
  if (isUnsaved(mute, isMuted)) return 'unsaved';
  if (isMuted) return 'muted';
  if (outcome === 'unavailable') return isMarkUnsaved ? 'unavailable-unsaved' : 'unavailable';
  // Trying again also sends the mark again.
  if (outcome === 'failed' && hasTarget(item, inbox.family)) return 'open-failed';
  if (isMarkUnsaved) return opened && mark?.value ? 'opened-unsaved' : 'unsaved';
  return 'idle';
}
