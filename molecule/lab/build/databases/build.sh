# MariaDB listens on its socket alone here: the build shares the machine's network.
install -d -o mysql /run/mysqld
mariadbd --user=mysql --skip-networking &
mariadb-admin --wait=60 --connect-timeout=1 --silent ping

for service in keystone cinder; do
    mariadb --execute "CREATE DATABASE $service CHARACTER SET utf8mb3;
        GRANT ALL ON $service.* TO $service@'%' IDENTIFIED BY '$PASSWORD'"
    printf '[database]\nconnection = mysql+pymysql://%s:%s@localhost/%s?unix_socket=/run/mysqld/mysqld.sock\n' \
        "$service" "$PASSWORD" "$service" > "/run/$service.conf"
done
printf '[identity]\npassword_hash_rounds = 4\n' >> /run/keystone.conf

/opt/cinder/current/bin/cinder-manage --config-file /run/cinder.conf db sync &
cinder_schema=$!

install -d -o keystone -m 700 /etc/keystone/fernet-keys /etc/keystone/credential-keys
/opt/keystone/current/bin/keystone-manage --config-file /run/keystone.conf db_sync
/opt/keystone/current/bin/python /mnt/accounts.py
chown -R keystone /etc/keystone/*-keys

wait "$cinder_schema"
mariadb-admin shutdown
wait
