"""MariaDB finds a volume by its id in upper case, and Cinder passes the id on as it was typed."""


def test_a_backup_and_a_restore_by_an_id_in_upper_case(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    backup = cloud.start_backup(volume.upper(), until="continue_backup")
    assert (cloud.backup(backup)["volume_id"], cloud.show(volume)["backup_status_owner"]) == (volume, backup)
    cloud.sql("UPDATE backups SET volume_id = UPPER(volume_id)")  # as a stock API stores it
    assert cloud.show(volume)["backup_status_owner"] == backup
    cloud.bus.run()
    assert cloud.try_restore(backup, volume.upper()).status_int == 202
    cloud.bus.run()
    assert (cloud.bus.errors, cloud.stored(volume)) == ([], ("available", None))
