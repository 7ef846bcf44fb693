-- With its two keys cast to text, a condition on group_key reaches the indexes. Without, any group read every member.
CREATE OR REPLACE VIEW belfry_member AS
SELECT group_key, kind, id, active, nullif(concat(locale, ' ', time_zone), ' ') COLLATE "C" AS variant
FROM (
  -- Most people are in no way special, so the join is with a small index. Someone who is unknown counts as active.
  SELECT group_key, kind, id, (deleted OR NOT enabled) IS NOT TRUE AS active, locale, time_zone
  FROM tb_directory_member LEFT JOIN (
    SELECT kind, id, enabled, deleted, locale, time_zone FROM tb_directory_recipient
    WHERE deleted OR NOT enabled OR locale IS NOT NULL OR time_zone IS NOT NULL
  ) AS special USING (kind, id)
  WHERE member
  UNION ALL
  SELECT 'everyone:account'::text COLLATE "C", kind, id, enabled AND NOT deleted, locale, time_zone
  FROM tb_directory_recipient WHERE kind = 'account'
  UNION ALL
  SELECT 'everyone:personal_customer'::text COLLATE "C", kind, id, enabled AND NOT deleted, locale, time_zone
  FROM tb_directory_recipient WHERE kind = 'personal_customer'
) AS member;
