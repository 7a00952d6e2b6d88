# A throwaway PostgreSQL. Sets postgres_url.
start_postgres() {
  install postgres 'postgresql>=18'
  local bin=$stack/postgres/bin data=$run/postgres port as_owner=()
  port=$(free_port)
  mkdir "$data"
  if [ "$(id -u)" = 0 ]; then
    chown nobody "$data"
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  fi
  "${as_owner[@]}" "$bin/initdb" --pgdata "$data" --username postgres --auth trust --encoding UTF8 \
    --locale C.UTF-8 --no-sync >/dev/null
  start postgres "${as_owner[@]}" "$bin/postgres" -D "$data" -h 127.0.0.1 -p "$port" -k '' -N 500
  await postgres "$bin/pg_isready" --host 127.0.0.1 --port "$port"
  postgres_url=postgres://postgres@127.0.0.1:$port
}
