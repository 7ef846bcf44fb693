// The catalog of a project-management product, in English, German and Chinese. It uses nothing built in.
//   CATALOG=examples/tasks/catalog.mjs belfry dev --no-demo
//   CATALOG=examples/tasks/catalog.mjs belfry publish examples/tasks/events.jsonl
import { defineCatalog, entry, field } from 'belfry/catalog';

// What every event about a task has. Titles and comments are shown as typed, with their links.
const task = {
  org_id: field.id(),
  task_id: field.targetId(),
  task_title: field.verbatim(),
  actor_id: field.id(),
  actor_name: field.text(),
};
// Each organisation numbers its own tasks. The directory has no tenants, so a group's name says whose task it is.
const taskPage = {
  tenant: (data) => data.org_id,
  target: (data) => ({ type: 'task', id: data.task_id }),
  targetTypes: ['task'],
};
const watchers = (data) => [`watchers:${data.org_id}:${data.task_id}`];
// The page builds the address of an avatar from the id.
const actor = (data) => ({ actor_id: data.actor_id, actor_name: data.actor_name });
const notTheActor = (data) => ({ accounts: [data.actor_id] });

export default defineCatalog({
  builtIn: false,
  locale: 'en',
  timeZone: 'UTC',
  categories: {
    task: { label: { en: 'Tasks', de: 'Aufgaben', zh: '任务' }, icon: 'check', keptDays: 180 },
    mention: { label: { en: 'Mentions', de: 'Erwähnungen', zh: '提及' }, icon: 'mention', keptDays: 365 },
    comment: { label: { en: 'Comments', de: 'Kommentare', zh: '评论' }, icon: 'comment', shownDays: 90, keptDays: 180 },
    billing: { label: { en: 'Billing', de: 'Abrechnung', zh: '账单' }, icon: 'card', keptDays: 730, customers: true },
  },
  targetTypes: ['task', 'invoice'],
  entries: {
    'task.assigned': entry({
      category: 'task',
      severity: 'info',
      label: { en: 'Task assigned', de: 'Aufgabe zugewiesen', zh: '任务指派' },
      data: { ...task, assignee_id: field.id() },
      recipients: (data) => ({ accounts: [data.assignee_id], except: notTheActor(data) }),
      ...taskPage,
      details: actor,
      text: {
        en: (data) => ({ title: `${data.actor_name} assigned you a task`, body: data.task_title }),
        de: (data) => ({ title: `${data.actor_name} hat Ihnen eine Aufgabe zugewiesen`, body: data.task_title }),
        zh: (data) => ({ title: `${data.actor_name} 给您指派了任务`, body: data.task_title }),
      },
    }),
    'task.completed': entry({
      category: 'task',
      severity: 'info',
      label: { en: 'Task completed', de: 'Aufgabe erledigt', zh: '任务完成' },
      data: task,
      recipients: (data) => ({ groups: watchers(data), except: notTheActor(data) }),
      ...taskPage,
      details: actor,
      canMute: true,
      // The title says it all.
      text: {
        en: (data) => ({ title: `${data.actor_name} completed “${data.task_title}”`, body: null }),
        de: (data) => ({ title: `${data.actor_name} hat „${data.task_title}“ erledigt`, body: null }),
        zh: (data) => ({ title: `${data.actor_name} 完成了“${data.task_title}”`, body: null }),
      },
    }),
    'task.due': entry({
      category: 'task',
      severity: 'warning',
      label: { en: 'Task due', de: 'Aufgabe fällig', zh: '任务到期' },
      data: { org_id: task.org_id, task_id: task.task_id, task_title: task.task_title, due_at: field.time() },
      recipients: (data) => ({ groups: watchers(data) }),
      ...taskPage,
      thread: (data) => data.task_id,
      canMute: true,
      text: {
        en: (data, { longTime }) => ({
          title: 'Task due',
          body: `“${data.task_title}” is due on ${longTime(data.due_at)}.`,
        }),
        de: (data, { longTime }) => ({
          title: 'Aufgabe fällig',
          body: `„${data.task_title}“ ist am ${longTime(data.due_at)} fällig.`,
        }),
        zh: (data, { longTime }) => ({
          title: '任务即将到期',
          body: `“${data.task_title}”将于 ${longTime(data.due_at)} 到期。`,
        }),
      },
    }),
    // It waits until `remind_at`. To cancel it, withdraw this type for the task, as completing the task does.
    'task.reminder': entry({
      category: 'task',
      severity: 'info',
      label: { en: 'Reminder', de: 'Erinnerung', zh: '任务提醒' },
      data: {
        org_id: task.org_id,
        task_id: task.task_id,
        task_title: task.task_title,
        account_id: field.id(),
        remind_at: field.time(),
      },
      recipients: (data) => ({ accounts: [data.account_id] }),
      ...taskPage,
      deliverAt: (data) => data.remind_at,
      text: {
        en: (data) => ({ title: `Reminder: “${data.task_title}”`, body: null }),
        de: (data) => ({ title: `Erinnerung: „${data.task_title}“`, body: null }),
        zh: (data) => ({ title: `提醒：“${data.task_title}”`, body: null }),
      },
    }),
    'comment.mentioned': entry({
      category: 'mention',
      severity: 'info',
      label: { en: 'Mention', de: 'Erwähnung', zh: '有人提到我' },
      data: { ...task, mentioned_ids: field.ids(), excerpt: field.verbatim() },
      recipients: (data) => ({ accounts: data.mentioned_ids, except: notTheActor(data) }),
      ...taskPage,
      details: actor,
      text: {
        en: (data) => ({ title: `${data.actor_name} mentioned you in “${data.task_title}”`, body: data.excerpt }),
        de: (data) => ({ title: `${data.actor_name} hat Sie in „${data.task_title}“ erwähnt`, body: data.excerpt }),
        zh: (data) => ({ title: `${data.actor_name} 在“${data.task_title}”中提到了您`, body: data.excerpt }),
      },
    }),
    'comment.added': entry({
      category: 'comment',
      severity: 'info',
      label: { en: 'New comment', de: 'Neuer Kommentar', zh: '新评论' },
      data: { ...task, excerpt: field.verbatim() },
      recipients: (data) => ({ groups: watchers(data), except: notTheActor(data) }),
      ...taskPage,
      details: actor,
      thread: (data) => data.task_id,
      canMute: true,
      text: {
        en: (data) => ({ title: `${data.actor_name} commented on “${data.task_title}”`, body: data.excerpt }),
        de: (data) => ({ title: `${data.actor_name} hat „${data.task_title}“ kommentiert`, body: data.excerpt }),
        zh: (data) => ({ title: `${data.actor_name} 评论了“${data.task_title}”`, body: data.excerpt }),
      },
    }),
    'invoice.issued': entry({
      category: 'billing',
      severity: 'info',
      label: { en: 'New invoice', de: 'Neue Rechnung', zh: '新账单' },
      data: {
        invoice_id: field.targetId(),
        customer_id: field.id(),
        amount: field.money(),
        currency: field.oneOf(['EUR', 'USD', 'CNY']),
        seats: field.count(),
        due_on: field.day().optional(),
      },
      recipients: (data) => ({ customers: [data.customer_id], roles: ['billing'] }),
      // An invoice has no tenant, so it shows in every organisation.
      target: (data) => ({ type: 'invoice', id: data.invoice_id }),
      text: {
        en: (data, { money, number, plural, longDate }) => {
          const seats = `${number(data.seats)} ${plural(data.seats, { one: 'seat', other: 'seats' })}`;
          const due = data.due_on ? `, due on ${longDate(data.due_on)}` : '';
          return {
            title: `Invoice ${data.invoice_id}`,
            body: `${money(data.amount, data.currency)} for ${seats}${due}.`,
          };
        },
        de: (data, { money, number, plural, longDate }) => {
          const seats = `${number(data.seats)} ${plural(data.seats, { one: 'Lizenz', other: 'Lizenzen' })}`;
          const due = data.due_on ? `, fällig am ${longDate(data.due_on)}` : '';
          return {
            title: `Rechnung ${data.invoice_id}`,
            body: `${money(data.amount, data.currency)} für ${seats}${due}.`,
          };
        },
        zh: (data, { money, number, longDate }) => {
          const due = data.due_on ? `，请于${longDate(data.due_on)}前支付` : '';
          return {
            title: `账单 ${data.invoice_id}`,
            body: `${number(data.seats)} 个席位，共 ${money(data.amount, data.currency)}${due}。`,
          };
        },
      },
    }),
  },
});
