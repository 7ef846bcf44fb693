-- An erased person's marker stays, and still stops their notifications.
DROP TRIGGER accounts_erased ON tb_directory_shop;
DROP TRIGGER recipient_erased ON tb_skipped_recipient;
DROP TRIGGER member_erased ON tb_directory_member;
DROP FUNCTION belfry_remove_erased_accounts, belfry_drop_row, belfry_is_erased;
