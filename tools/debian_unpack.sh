#!/bin/sh
# debian_unpack.sh PACKAGE DIRECTORY: unpack a package, and what this machine lacks for it, so that no service starts.
set -eu
mkdir -p "$2/archives/partial"
apt-get update -qq
apt-get install -qq --yes --reinstall --no-install-recommends --download-only -o "Dir::Cache::archives=$2/archives" "$1"
for archive in "$2"/archives/*.deb; do
    dpkg-deb --extract "$archive" "$2"
done
rm -r "$2/archives"
