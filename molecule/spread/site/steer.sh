#!/bin/sh -e
# Stands for another load balancer's own tool: steer.sh SOCKET ADDRESS maint|ready
socket=$1 address=$2 state=$3

servers() {
    echo 'show stat -1 4 -1' | socat - "$socket" | grep -F ",$address:8776,"
}

servers | awk -F, -v state="$state" '{ print "set server " $1 "/" $2 " state " state }' | while read -r command; do
    echo "$command" | socat - "$socket"
done
echo "$address $state" >> /run/steered

# Column 5 counts the requests in flight, and 18 is the status.
for _ in $(seq 600); do
    servers | awk -F, -v state="$state" 'state == "maint" ? $5 > 0 : $18 !~ /^UP/ { exit 1 }' && exit
    sleep 0.1
done
exit 1
