#!/bin/sh
# Usage: start.sh FOLDER ARGUMENTS...
# Runs nats-server, and has it reload whenever a file in FOLDER changes. Kubernetes puts a renewed certificate into
# the pod, but the server reads it only at its start and on SIGHUP.
set -eu
folder=$1
shift

checksums() { cksum "$folder"/* || true; }

reload_on_change() {
  while sleep 5 && kill -0 $$; do
    current=$(checksums)
    if [ "$current" != "$loaded" ]; then kill -HUP $$; fi
    loaded=$current
  done
}

loaded=$(checksums)
reload_on_change >/dev/null 2>&1 &
# The server takes over this process, and its id in $$.
exec nats-server "$@"
