import type { Snapshot } from '../../shared/catalog/directory.js';
import type { Draft } from '../../shared/catalog/render.js';
import type { Prepared } from './attempt.js';

/** Directory events to apply, and then notification events to write. */
export interface Stage {
  snapshots: Prepared<Snapshot>[];
  drafts: Prepared<Draft>[];
}

function mayAffect({ kind, id }: Snapshot, draft: Draft): boolean {
  if (kind === 'shop') return draft.shops.includes(id);
  if (kind === 'personal_customer') return draft.customers.includes(id);
  return draft.roles.length > 0 || draft.shops.length > 0 || draft.accounts.includes(id);
}

/** Sorts a batch into as few stages as give each notification the directory as it was when it was published. */
export class Stages {
  readonly all: Stage[] = [];

  /** Adds a directory event. It may overtake the notifications that it cannot affect. */
  addSnapshot(event: Prepared<Snapshot>): void {
    const last = this.all.at(-1);
    if (last && !last.drafts.some((draft) => mayAffect(event.content, draft.content))) last.snapshots.push(event);
    else this.all.push({ snapshots: [event], drafts: [] });
  }

  /** Adds a notification event. */
  addDraft(event: Prepared<Draft>): void {
    const last = this.all.at(-1);
    if (last) last.drafts.push(event);
    else this.all.push({ snapshots: [], drafts: [event] });
  }
}
