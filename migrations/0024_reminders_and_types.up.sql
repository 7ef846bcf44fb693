-- True once an event has waited for its `deliverAt`. Its entry may read the clock, and then answers otherwise when it is due.
ALTER TABLE tb_event_outcome ADD is_reminder boolean;

-- The type that a selector names. An event id may have been used for several.
ALTER TABLE tb_withdrawal ADD of_type text COLLATE "C";
