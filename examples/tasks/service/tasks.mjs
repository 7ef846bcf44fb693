// What the product does. Each change publishes its events in its own transaction, so they commit or roll back together.
import { createProducer } from 'belfry/producer';
import catalog from '../catalog.mjs';

const { publish, publishAll } = createProducer({ catalog });

/** Runs `work` in a transaction, and returns its result. */
export async function transaction(pool, work) {
  const tx = await pool.connect();
  try {
    await tx.query('BEGIN');
    const result = await work(tx);
    await tx.query('COMMIT');
    return result;
  } catch (error) {
    await tx.query('ROLLBACK');
    throw error;
  } finally {
    tx.release();
  }
}

/** The task, if it exists and the person belongs to its organisation. In a transaction, it stays locked. */
export async function findTask(db, personId, orgId, taskId) {
  const { rows } = await db.query(
    `SELECT task.* FROM tasks.task JOIN tasks.member USING (org_id)
     WHERE person_id = $1 AND org_id = $2 AND id = $3 FOR UPDATE OF task`,
    [personId, orgId, taskId],
  );
  return rows[0];
}

// An event's id names the fact, so that publishing it twice notifies nobody twice.
const eventId = (task, fact) => `tasks-${task.org_id}-${task.id}-${fact}`;
const about = (task) => ({ org_id: task.org_id, task_id: task.id, task_title: task.title });
const by = (actor) => ({ actor_id: actor.id, actor_name: actor.name });

/** Belfry writes each notification in the language that its recipient has at that time. */
export async function setLanguage(tx, person, language) {
  const { rows } = await tx.query(
    'UPDATE tasks.person SET language = $2, version = version + 1 WHERE id = $1 RETURNING version',
    [person.id, language],
  );
  const { version } = rows[0];
  await publish(tx, {
    event_id: `tasks-person-${person.id}-v${version}`,
    type: 'directory.account.changed',
    data: { account_id: person.id, version, enabled: true, locale: language },
  });
}

/** Adds a task, which its author and its assignee then watch. */
export async function addTask(tx, author, orgId, { title, assignee_id }) {
  const { rows } = await tx.query(
    `WITH org AS (UPDATE tasks.org SET task_count = task_count + 1 WHERE id = $1 RETURNING id, task_count)
     INSERT INTO tasks.task (org_id, id, title) SELECT id, 'T-' || task_count, $2 FROM org RETURNING *`,
    [orgId, title],
  );
  const [task] = rows;
  for (const account_id of new Set([author.id, assignee_id])) {
    await publish(tx, {
      event_id: eventId(task, `watched-by-${account_id}`),
      type: 'directory.member.changed',
      data: { group: `watchers:${orgId}:${task.id}`, account_id, version: 1, member: true },
    });
  }
  await publish(tx, {
    event_id: eventId(task, 'assigned'),
    type: 'task.assigned',
    data: { ...about(task), ...by(author), assignee_id },
  });
  return task;
}

/** Adds a comment, of which the other watchers are told. */
export async function addComment(tx, author, task, text) {
  const { rows } = await tx.query(
    'INSERT INTO tasks.comment (org_id, task_id, author_name, text) VALUES ($1, $2, $3, $4) RETURNING id',
    [task.org_id, task.id, author.name, text],
  );
  await publish(tx, {
    event_id: eventId(task, `comment-${rows[0].id}`),
    type: 'comment.added',
    data: { ...about(task), ...by(author), excerpt: text },
  });
}

/** Belfry keeps the reminder until it is due, so the product needs no table and no timer for it. */
export async function addReminder(tx, person, task, time) {
  if (task.done) return;
  await publish(tx, {
    event_id: eventId(task, `reminder-${person.id}-${time.getTime()}`),
    type: 'task.reminder',
    data: { ...about(task), account_id: person.id, remind_at: time },
  });
}

/** Completes a task. That cancels its reminders, and marks its assignment as read. */
export async function completeTask(tx, person, task) {
  if (task.done) return;
  await tx.query('UPDATE tasks.task SET done = true WHERE org_id = $1 AND id = $2', [task.org_id, task.id]);
  const target = { tenant: task.org_id, target_id: task.id };
  await publishAll(tx, [
    { event_id: eventId(task, 'completed'), type: 'task.completed', data: { ...about(task), ...by(person) } },
    { event_id: eventId(task, 'handled'), type: 'notification.resolved', data: { ...target, type: 'task.assigned' } },
    { event_id: eventId(task, 'quiet'), type: 'notification.withdrawn', data: { ...target, type: 'task.reminder' } },
  ]);
}
