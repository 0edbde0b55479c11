#!/usr/bin/env bash
# Drives the built CLI against a real, throwaway `systemd --user` manager. The manager runs as nobody, in a cgroup and
# namespaces of its own, with a home whose name holds every character that a unit file treats specially.
set -euo pipefail
cd "$(dirname "$0")/../.."

not_run() { echo "systemd service test: not run: $1"; exit 0; }
[ "$(uname)" = Linux ] || not_run 'this is not Linux'
[ "$(id -u)" = 0 ] || not_run 'it needs root, to give the manager a cgroup and namespaces'
[ -x /lib/systemd/systemd ] || not_run 'systemd is not installed'
unshare --mount --cgroup --net true || not_run 'namespaces cannot be made here'
cgroups=$(findmnt -n -t cgroup2 -o TARGET | head -1)
cgroup=$cgroups/skills-sync-test-$$
[ -n "$cgroups" ] && mkdir "$cgroup" || not_run 'there is no writable cgroup2 hierarchy'

base=$(mktemp -d)
odd='a b%h$HOME'\''"&<é'
home=$base/home-$odd
node=$base/node-$odd/v20.0.0/bin/node
manager=

as_user() {
  setpriv --reuid=65534 --regid=65534 --clear-groups env -i -C "$home" PATH=/usr/bin:/bin HOME="$home" \
    XDG_RUNTIME_DIR="$base/run" "$@"
}
cli() { as_user CLAUDE_CONFIG_DIR="$home/claude\\$odd" "$node" "$base/package-$odd/dist/cli.cjs" "$@"; }
daemon_pid() { as_user systemctl --user show -P MainPID skills-sync.service; }

wait_for() {
  for _ in $(seq 600); do "$@" >/dev/null 2>&1 && return; sleep 0.1; done
  echo "FAILED: still not true after a minute: $*"
  cat "$base/manager.log" "$home"/.local/state/skills-sync/daemon/*.log
  exit 1
}
check() { "$@" || { echo "FAILED: $*"; exit 1; }; }
passed() { echo "ok: $1"; }

start_manager() {
  (
    echo $BASHPID >"$cgroup/cgroup.procs"
    exec unshare --mount --cgroup --net bash -ec '
      mount -t tmpfs tmpfs /run && mkdir -p /run/systemd/system
      [ ! -d /etc/systemd/user ] || mount -t tmpfs tmpfs /etc/systemd/user
      mount -t cgroup2 none /sys/fs/cgroup
      exec setpriv --reuid=65534 --regid=65534 --clear-groups env -i HOME="$1" XDG_RUNTIME_DIR="$2" \
        /lib/systemd/systemd --user --log-target=console' _ "$home" "$base/run"
  ) >>"$base/manager.log" 2>&1 &
  manager=$!
  wait_for as_user systemctl --user show-environment
}
remove_cgroups() { find "$cgroup" -mindepth "$1" -depth -type d -exec rmdir {} +; }
stop_manager() {
  kill "$manager" && wait "$manager" || true
  manager=
  remove_cgroups 1
}
clean_up() {
  [ -z "$manager" ] || stop_manager
  remove_cgroups 0
  rm -rf "$base"
}
trap clean_up EXIT

link="$home/claude\\$odd/skills/review"
repairs_link() { rm "$link" && wait_for test -f "$link/SKILL.md"; }
runs_other_than() { [ "$(daemon_pid)" != "$1" ] && cli service status; }
# Any sync may add to a scope's history and caches; they are not the service's.
files() { (cd "$home" && find . ! -type d | grep -Ev '/scopes/[^/]+/(history|cache)/' | sort); }

npm run -s build >/dev/null
mkdir -p "$home/.agents/skills/review" "$base/run" "$base/package-$odd" "$(dirname "$node")"
cp -r dist systemd launchd "$base/package-$odd"
cp "$(node -p process.execPath)" "$node"
printf -- '---\nname: review\ndescription: Review.\n---\n' >"$home/.agents/skills/review/SKILL.md"
chown -R 65534:65534 "$base" "$cgroup"
chmod 700 "$base/run"
cli init --yes >/dev/null
before=$(files)

if refusal=$(cli service install 2>&1); then check false 'install succeeded with no manager'; fi
check grep -q 'No systemd user manager' <<<"$refusal"
check test "$(files)" = "$before"
passed 'with no manager, install explains and writes nothing'

start_manager
cli service install
check cli service status
check as_user systemd-analyze --user verify --recursive-errors=no "$home/.config/systemd/user/skills-sync.service"
passed 'install'
repairs_link
passed 'repairs a link'

killed=$(daemon_pid)
check test "$killed" -gt 1
kill -KILL "$killed"
wait_for runs_other_than "$killed"
repairs_link
passed 'restarts after SIGKILL'

first=$(daemon_pid)
cli service restart
check runs_other_than "$first"
passed 'service restart'

last=$(daemon_pid)
stop_manager
check test ! -d "/proc/$last"
check grep -q Stopped <<<"$(cli service logs)"
mv "$base/node-$odd/v20.0.0" "$base/node-$odd/v20.1.0"
node=$base/node-$odd/v20.1.0/bin/node
start_manager
wait_for cli service status
repairs_link
passed 'starts again with the manager, after Node.js has moved'

last=$(daemon_pid)
cli service uninstall
check test ! -d "/proc/$last"
check diff <(echo "$before") <(files)
check test -z "$(as_user systemctl --user list-units --all --no-legend 'skills-sync*')"
passed 'uninstall leaves nothing'
