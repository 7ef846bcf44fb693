// Everything that the page does with Belfry.
import german from '/belfry/de.js';
import { createClient, createInbox } from '/belfry/inbox.js';
import { $, avatar, call, h, session, toast, words } from './common.js';

// The shortest interval, so that you need not wait. The default is 30.
const POLL_SECONDS = 2;
const TOASTS_AT_ONCE = 3;

let token;
const connection = {
  baseUrl: '',
  family: 'admin',
  async getToken({ renew }) {
    if (renew || !token) token = await call('POST', '/token');
    return token;
  },
};

const createDot = () => h('span', { className: 'dot', role: 'img', ariaLabel: words.unread, hidden: true });

/** Keeps a badge with the unread count of each organisation, and returns the function that gives one. */
function watchOrgCounts(inbox) {
  const client = createClient(connection);
  const badges = new Map(session.orgs.map(({ id }) => [id, h('span', { className: 'count', hidden: true })]));
  let lastSent = 0;
  let lastShown = 0;

  async function load() {
    const number = ++lastSent;
    // After a failure the last numbers stay, and the bell says that it is not up to date.
    const counts = await client.unreadCounts({ by: 'tenant' }).catch(() => undefined);
    if (!counts || number < lastShown) return;
    lastShown = number;
    const countOf = (tenant) => counts.find(({ key }) => key === tenant)?.count ?? 0;
    for (const [id, badge] of badges) {
      // A notification without a tenant shows in every organisation.
      const count = countOf(id) + countOf(null);
      badge.textContent = count;
      badge.hidden = count === 0;
    }
  }

  // The store knows when this organisation's count changes. The others have to be polled.
  let lastCount;
  inbox.subscribe(({ count }) => {
    if (count !== lastCount) load();
    lastCount = count;
  });
  setInterval(() => document.hidden || load(), POLL_SECONDS * 1000);
  return (orgId) => badges.get(orgId);
}

/** Sets up the bell and the centre, and returns what the rest of the page needs. */
export function startNotifications({ navigate, onArrive, isOpen, complete }) {
  const inbox = createInbox({
    ...connection,
    pollSeconds: POLL_SECONDS,
    tenant: session.orgs[0].id,
    routes: { task: ({ tenant, target_id }) => `#/${tenant}/${target_id}` },
    navigate,
  });

  inbox.onArrive((items) => {
    for (const { title } of items.slice(0, TOASTS_AT_ONCE)) toast(title);
    onArrive();
  });

  function renderItem({ type, ref_id, details }) {
    const canComplete = ['task.assigned', 'task.reminder'].includes(type) && isOpen(ref_id);
    return {
      leading: details && avatar(details.actor_name),
      actions: canComplete && h('button', { onclick: () => complete(ref_id) }, words.complete),
    };
  }

  // English and Chinese are built in. The elements follow the page's `lang`.
  const messages = session.me.language === 'de' ? german : undefined;
  const bell = Object.assign($('belfry-bell'), { inbox, messages });
  const center = h('belfry-center', { inbox, messages });
  let dots = new Map();
  let stopDots;

  return {
    orgCount: watchOrgCounts(inbox),

    showOrg(orgId) {
      inbox.setTenant(orgId);
      bell.centerUrl = `#/${orgId}/inbox`;
    },

    /** Returns a dot for each task, which shows while the task has unread notifications. */
    showTasks(taskIds) {
      // A new function has the rows drawn again, since a task may have been completed.
      bell.renderItem = center.renderItem = (item) => renderItem(item);
      dots = new Map(taskIds.map((id) => [id, dots.get(id) ?? createDot()]));
      stopDots?.();
      stopDots = inbox.watchTargets('task', taskIds).subscribe((counts) => {
        for (const [id, dot] of dots) dot.hidden = counts[id] === 0;
      });
      return dots;
    },

    clearTask: (taskId) => inbox.markTargetRead('task', taskId),

    showCenter(isShown) {
      if (!isShown) center.remove();
      else if (!center.isConnected) $('main').append(center);
    },
  };
}
