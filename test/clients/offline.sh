#!/bin/sh
# Runs a command with loopback as its only network, where the system allows that.
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
  exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
echo 'No network namespace here: the clients are kept offline by a refusing proxy alone.' >&2
exec "$@"
