# Installs programs in $stack, once, and runs servers on loopback, with their logs in $run.
pids=()
trap 'kill "${pids[@]}" 2>/dev/null; wait; rm -rf "$run"' EXIT

# install NAME PACKAGE...
install() {
  local prefix=$stack/$1
  shift
  [ -e "$prefix/.installed" ] && return
  rm -rf "$prefix"
  micromamba create --quiet --yes --always-copy --prefix "$prefix" --override-channels --channel conda-forge "$@"
  touch "$prefix/.installed"
}

# start NAME COMMAND...: runs until this script ends.
start() {
  local log=$run/$1.log
  shift
  "$@" >"$log" 2>&1 &
  pids+=($!)
}

# await NAME COMMAND...: until the command succeeds.
await() {
  local log=$run/$1.log
  shift
  for _ in $(seq 600); do
    "$@" >/dev/null 2>&1 && return
    kill -0 "${pids[-1]}" 2>/dev/null || break
    sleep 0.2
  done
  cat "$log" >&2
  exit 1
}

free_port() {
  node -e 'const s = require("net").createServer().listen(0, "127.0.0.1", () => {
    process.stdout.write(String(s.address().port)); s.close() })'
}

# start_fred NAME COMMAND...: Fred or a pod, on a new data folder. Sets fred_url.
start_fred() {
  start "$@" --port 0 --data-dir "$run/$1"
  await "$1" grep '^Fred is ready at ' "$run/$1.log"
  fred_url=$(sed -n 's/^Fred is ready at //p' "$run/$1.log")
}
