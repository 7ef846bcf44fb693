import type { NotificationItem } from '../../contract/http.js';
import type { Opened } from '../store/feed-types.js';
import { hasTarget } from '../store/links.js';
import type { View } from './common.js';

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

/**
 * The one state of a row. `opened` is given if this row was opened last, and `tellsOfMute` says that its mute button
 * was pressed last.
 */
export function rowState(
  { inbox, muting }: View,
  item: NotificationItem,
  opened?: Opened,
  tellsOfMute?: boolean,
): RowState {
  if (!inbox) return 'idle';
  const { marks, mutedTypes } = inbox.getState();
  const outcome = opened?.outcome;
  const mark = marks.get(item.id);
  const muteStatus = tellsOfMute && muting.statusOf(item.type);
  const isMuted = tellsOfMute && mutedTypes?.includes(item.type);
  // Something else may have given the row the wanted value since.
  const isMarkUnsaved = mark?.status === 'unconfirmed' || (mark?.status === 'failed' && mark.value !== item.is_read);

  if (outcome === 'pending') return 'opening';
  if (mark?.status === 'pending' || muteStatus === 'pending') return 'saving';
  if (muteStatus === 'failed') return 'unsaved';
  if (isMuted) return 'muted';
  if (outcome === 'unavailable') return isMarkUnsaved ? 'unavailable-unsaved' : 'unavailable';
  // Trying again also sends the mark again.
  if (outcome === 'failed' && hasTarget(item, inbox.family)) return 'open-failed';
  if (isMarkUnsaved) return opened && mark?.value ? 'opened-unsaved' : 'unsaved';
  return 'idle';
}
