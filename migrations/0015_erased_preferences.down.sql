DROP TRIGGER recipient_erased ON tb_preference;
DROP TRIGGER marker_written ON tb_directory_recipient;
DROP FUNCTION belfry_drop_erased_preferences, belfry_await_preferences;
